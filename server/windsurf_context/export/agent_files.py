"""An export for one agent or several, from the records to the operations on the disk."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from windsurf_context.clients import TARGETS
from windsurf_context.clients.interface import Files, Values
from windsurf_context.core import markers
from windsurf_context.core.markers import Seal
from windsurf_context.core.wording import some_of
from windsurf_context.export import agents_md, denials, hooks, layout, manifests, placing
from windsurf_context.export.compare import Comparison, Operation
from windsurf_context.export.copies import Copies, name_of
from windsurf_context.export.destination import Destination
from windsurf_context.export.job import Job, Loss, Output
from windsurf_context.export.parts import Part, Settings
from windsurf_context.export.repair import Repairer
from windsurf_context.windsurf.locations import without_brand

_PARTS = ("files", "context", "ignore", "hooks")


class Planned(NamedTuple):
    operations: list[Operation]
    hooks: list[hooks.Carried]


def plan(
    jobs: list[Job], destination: Destination, copies: Copies, twins: Mapping[str, str], *, verbatim: bool, prune: bool
) -> Planned:
    """A target that reads another's files comes after it, and writes only what it does not get from there."""
    jobs = sorted(jobs, key=lambda job: (job.client.rules is not None, len(job.client.also_reads)))
    comparisons = [Comparison(destination, _groups(job), copies, prune) for job in jobs]
    earlier = [_earlier_output(destination, job, job.client) for job in jobs]
    kept = [_reserve(*of_job) for of_job in zip(jobs, earlier, comparisons, strict=True)]
    documents = [placing.place(job, jobs[:index]) for index, job in enumerate(jobs)]

    planned = Planned([], [])
    for job, own, left, orphans, comparison in zip(jobs, documents, earlier, kept, comparisons, strict=True):
        repairer, settings = Repairer(job, twins, verbatim=verbatim), Settings(destination)
        layout.lay_out(job, own, repairer)
        _add_needed_files(job, destination, repairer.needed_files(), orphans)
        hooks_part, carried = hooks.carry(job, repairer)
        for part in filter(None, [_context(job, jobs), denials.carry(job), hooks_part]):
            settings.add(job, part, left)
        bundles = {path: file.bundle for files in (left, job.outputs) for path, file in files.items()}
        planned.operations.extend(settings.applied(comparison.files(job.outputs, left), bundles))
        planned.hooks.extend(carried)
        for record in job.records:
            if not _is_native(job, record.source.path):
                job.report_screening(record)
        if not job.user_folder:
            job.losses += _doubled(job, jobs, destination)
    planned.operations.extend(_blocks(jobs, comparisons))
    return planned


def _groups(job: Job) -> frozenset[str]:
    return job.asked | {job.target, job.client.mark, *([] if job.client.rules else [agents_md.MARK])}


def _is_native(job: Job, path: str) -> bool:
    return path in job.places and job.places[path].form == "native"


def _earlier_output(destination: Destination, job: Job, client: Files) -> dict[str, Seal]:
    paths = [path for folder in client.own_folders for path in destination.files_under(job.folder(folder))]
    home = "" if job.user_folder else client.skills.partition("/")[0]
    return destination.earlier_output([*paths, *(manifests.of_part(home, part) for part in _PARTS)], client.mark)


def _reserve(job: Job, earlier: Mapping[str, Seal], comparison: Comparison) -> dict[str, Seal]:
    """Keeps new files off the paths of those that have to stay, and returns the last copies among these."""
    exported = {without_brand(name_of(source)) for source in (*(record.source for record in job.records), *job.setup)}
    orphans = {
        path: seal
        for path, seal in earlier.items()
        if any(origin.source and without_brand(origin.source) not in exported for origin in seal.origins)
        and comparison.must_keep(seal)
    }
    unasked = (path for path, seal in earlier.items() if not seal.groups <= comparison.asked)
    job.reserved.update(map(str.lower, (*orphans, *unasked)))
    return orphans


def _add_needed_files(job: Job, destination: Destination, needed: list[Output], orphans: Mapping[str, Seal]) -> None:
    manifest = manifests.of_part(job.home, "files")
    # Last copies stay listed, so that they do not hold up the other files.
    for path, seal in orphans.items():
        if seal.bundle == manifest and seal.intact and path != manifest and path not in {o.path for o in needed}:
            content, runs = destination.read(path) or b"", destination.runs(path)
            needed.append(Output(path, content, executable=runs, origin=seal.origins[0]))
    if needed:
        job.add(manifests.with_manifest(manifest, sorted(needed, key=lambda file: file.path), [job.client.mark]))


def _context(job: Job, jobs: Sequence[Job]) -> Part | None:
    """The settings without which the client would not load all that is meant for it, or would load more."""
    client = job.client
    blocks = "".join(markers.block(*block) for other in jobs if (block := other.blocks.get(agents_md.NAME)))
    size = len((agents_md.own_text(job, agents_md.NAME) + blocks).encode()) if agents_md.given(job) else None

    def entries(own: Values) -> Values:
        made = client.context[1](size, sorted(_manual_skills(job, jobs)), own) if client.context else {}
        most = (own | made).get(*client.agents_md_bytes) if client.agents_md_bytes else None
        if size and isinstance(most, int) and size > most:
            message = f"It will have about {size // 1024} KiB, of which the target reads {most // 1024}."
            job.losses.append(Loss(agents_md.NAME, "too_long", f"{message} Raise its limit."))
        return made

    if client.context is None:
        entries({})
        return None
    file, _, defaults = client.context
    return Part("context", [client.mark, job.target], file, entries, frame=defaults)


def _manual_skills(job: Job, jobs: Sequence[Job]) -> set[str]:
    """Those in a folder that the client reads, though they are there for another."""
    manual = [record.source for record in job.records if record.source.trigger == "manual"]
    places = [other.places[source.path] for other in jobs for source in manual if source.path in other.places]
    named = {p.name for p in places if p.form == "skill" and placing.reads(job, job.client, p.path)}
    return named | {s.name for s in manual if s.kind == "skill" and placing.reads(job, job.client, s.path)}


def _doubled(job: Job, jobs: Sequence[Job], destination: Destination) -> Iterator[Loss]:
    """Rules that an agent gets twice, because an earlier export for a target that is not named now has them too."""
    named = {other.client.mark for other in jobs}
    for client in {client.mark: client for client in TARGETS.values() if client.mark not in named}.values():
        theirs = _earlier_output(destination, job, client)
        if client.mark == agents_md.MARK and (block := destination.block_seal(agents_md.NAME)):
            theirs |= {} if any(other.client.rules is None for other in jobs) else {agents_md.NAME: block}
        twice = {
            origin.source
            for path, seal in theirs.items()
            for origin in seal.origins
            if (place := job.places.get(origin.source))
            and place.form not in ("native", "file")
            and (placing.reads(job, job.client, path) or placing.reads(job, client, place.path))
        }
        if twice:
            message = f"An earlier export for {client.target} also holds {some_of(sorted(twice))}, so an agent gets"
            folder = posixpath.dirname(client.skills)
            yield Loss(folder, "twice", f"{message} that twice. Name both targets in one export.")


def _blocks(jobs: Sequence[Job], comparisons: Sequence[Comparison]) -> Iterator[Operation]:
    writer = next((job for job in jobs if job.client.rules is None), None)
    done = set()
    for job, comparison in zip(jobs, comparisons, strict=True):
        if job is writer:
            job.blocks.setdefault(agents_md.NAME, None)
        for path, block in job.blocks.items():
            if job.real(path) not in done:
                done.add(job.real(path))
                yield from filter(None, [comparison.block(job.unlinked(path), block)])

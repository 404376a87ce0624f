"""Works out an export, and writes it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from windsurf_context.clients import TARGETS
from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.git import holds_a_home
from windsurf_context.core.header import SHARED
from windsurf_context.core.model import Detail, Plan, Record, Source, Target
from windsurf_context.core.settings import real
from windsurf_context.core.wording import counted, some_of
from windsurf_context.export import agent_files, data_files, leftovers, writer
from windsurf_context.export.copies import Copies, name_of
from windsurf_context.export.destination import Destination
from windsurf_context.export.job import Job, privacy
from windsurf_context.service import Answer, Request, elsewhere
from windsurf_context.service.export_report import Prepared, report
from windsurf_context.service.listing import scan_alone
from windsurf_context.service.results.exporting import Exported
from windsurf_context.sources.scan import Scan
from windsurf_context.sources.walk import Gates
from windsurf_context.store import headers, memories, records, workspaces
from windsurf_context.store.connection import reading


@dataclass(frozen=True, slots=True)
class Options:
    targets: Sequence[Target]
    include_memories: bool = False
    include_hooks: bool = False
    include_ignore: bool = False
    verbatim: bool = False
    prune: bool = False
    detail: Detail = "summary"
    output: Path | None = None
    for_user: bool = False
    """It and `output` reach outside the workspace, so only the command line passes them."""


class _Stored(NamedTuple):
    records: list[Record]
    imported: bool
    notes: list[Do]


def export(request: Request, options: Options, write: bool = False) -> Answer[Exported]:
    if write:
        request.settings.require_writable()
    prepared = prepare(request, options)
    return apply(request, prepared) if write else report(prepared, written=False)


def apply(request: Request, prepared: Prepared) -> Answer[Exported]:
    writer.write(prepared.destination, prepared.operations, request.last_chance, private=prepared.is_data)
    return report(prepared, written=True)


def prepare(request: Request, options: Options, pending: tuple[Scan, Plan] | None = None) -> Prepared:
    """With an import that is `pending`, the export as it will be once that is applied."""
    targets = _checked(options)
    stored = _stored(request, pending[1] if pending else None)
    personal = ["global"] if options.for_user else [*request.scopes.shared]
    personal += ["memories"] if options.include_memories and not options.for_user else []
    # A retired rule applies nowhere, but the store's own format gives back all that it holds.
    in_use = [record for record in stored.records if record.state != "retired" or targets == ["jsonl"]]
    texts = [record for record in in_use if record.kept]
    chosen = [record for record in texts if _is_asked(record.source, personal, options)]
    setup = [r.source for r in in_use if r.source.kind == "setup" and r.source.support]
    setup = [source for source in setup if _is_asked(source, personal, options)]
    if not (chosen or setup or stored.imported):
        what = "No global rules have" if options.for_user else "Nothing has"
        where = "" if options.for_user else f" for {request.folder}"
        first = Do("import", ("include_global",) if options.for_user else (), after="first")
        raise ContextError(f"{what} been imported{where}.", first)

    disk = pending[0] if pending else scan_alone(request)
    held = {record.source.path: record for record in stored.records if record.source.kind != "memory"}
    current, behind = _against_disk(disk, held)
    copies = Copies(current, lambda: [*stored.records, *_every_version(request)])
    notes = list(stored.notes)
    if behind:
        notes.append(Do("import", before=f"Changed on disk since the import: {some_of(behind)}. To carry that,"))
    if left_out := len(texts) - len(chosen):
        about = f"{counted(left_out, 'personal source')} left out (Memories, AGENTS.local.md):"
        notes.append(Do("again", ("include_memories",), before=about))
    if targets[0] in data_files.FORMATS:
        job = Job(targets[0], request.folder, chosen, frozenset(personal))
        return _data_file(request, options, job, copies)._replace(notes=notes)

    asked = frozenset(personal) | {part for part in ("hooks", "ignore") if getattr(options, f"include_{part}")}
    destination, user_folder = _destination(request, targets[0], for_user=options.for_user)
    jobs = [Job(target, request.folder, chosen, asked, setup, user_folder) for target in targets]
    twins = {entry.path: entry.duplicate_of for entry in disk.skipped if entry.duplicate_of}
    operations, hooks = agent_files.plan(
        jobs, destination, copies, twins, verbatim=options.verbatim, prune=options.prune
    )
    if not (stored.imported or options.for_user):
        # Before the first import the store knows no rules, which must not read as "every rule was removed".
        operations = [op for op in operations if any(op.path in job.outputs for job in jobs)]
    prepared = Prepared(request.folder, options.detail, jobs, destination, operations, hooks)
    if options.for_user:
        return prepared._replace(leftovers=jobs[0].refused)
    request.progress("Looking for leftovers", 0, 0)
    left = leftovers.take_stock(disk, held, jobs, operations)
    return prepared._replace(leftovers=left, has_folders=leftovers.has_folders(disk), notes=notes)


def _checked(options: Options) -> list[Target]:
    # Codex gets all that the plain AGENTS.md target gives.
    targets = [t for t in dict.fromkeys(options.targets) if t != "agents" or "codex" not in options.targets]
    if not targets:
        raise ContextError("No target was named. Name the agent or the format to export for.")
    if len(targets) > 1 and not data_files.FORMATS.keys().isdisjoint(targets):
        raise ContextError("A mnemo or jsonl file is exported by itself. Only agents can be named together.")
    if options.output and targets[0] not in data_files.FORMATS:
        raise ContextError(
            f"Only mnemo and jsonl go to a file of your choice. The {targets[0]} files go where that tool reads them."
        )
    if options.for_user and not all(target in TARGETS and TARGETS[target].user_folder for target in targets):
        raise ContextError("That target has no folder for the user.", Do("again", ("include_global",), ("user",)))
    return targets


def _is_asked(source: Source, personal: list[str], options: Options) -> bool:
    if source.kind == "memory" and "memories" not in personal:
        return False
    return privacy(source) in personal or not (privacy(source) or options.for_user)


def _stored(request: Request, plan: Plan | None) -> _Stored:
    with reading(request.settings.store) as db:
        workspace, shared = request.workspace(db, inherit=False), request.scopes.shared
        held = {record.source.key: record for record in records.load(db, headers.visible(workspace, shared)).values()}
        saved = memories.served(db, memories.visible(workspace, shared))
        notes = elsewhere.unasked_scopes(db, request)
        imported = workspaces.was_ever_imported(db, workspace.owner) or any(
            record.source.scope == "workspace" and record.source.kind != "memory" for record in held.values()
        )
    changes = plan.changes if plan else ()
    for key in (change.before.source.key for change in changes if change.before):
        held.pop(key, None)
    held |= {change.after.source.key: change.after for change in changes if change.after}
    return _Stored([*sorted(held.values(), key=lambda r: r.source.path), *saved], imported or bool(changes), notes)


def _every_version(request: Request) -> list[Record]:
    with reading(request.settings.store) as db:
        workspace, shared = request.workspace(db, inherit=False), request.scopes.shared
        owners = dict.fromkeys([workspace.owner, *workspace.memory_owners, *([SHARED] if shared else [])])
        versions = [record for owner in owners for record in records.load(db, headers.every_version(owner)).values()]
        return [*versions, *memories.revisions(db, memories.visible(workspace, shared))]


def _against_disk(disk: Scan, held: dict[str, Record]) -> tuple[list[str], list[str]]:
    """The sources that the store is up to date with, as markers name them, and the paths of those that it is not."""
    current, behind = [], []
    for source in (*disk.sources, *disk.setup):
        record = held.get(source.path)
        if record and record.state == "present" and record.source.content_hash == source.content_hash:
            current.append(name_of(source))
        elif source.kind != "memory":
            behind.append(source.path)
    return [*current, *(entry.path for entry in disk.skipped if entry.duplicate_of in current)], behind


def _destination(request: Request, target: Target, *, for_user: bool) -> tuple[Destination, str | None]:
    if for_user and (user_folder := TARGETS[target].user_folder):
        folder = os.environ.get(user_folder[0]) or f"~/{user_folder[1]}"
        return Destination(Path(real(folder)), confined=False), folder
    if holds_a_home(request.folder, request.settings):
        raise ContextError("Files exported into the home folder would apply to every project. Export from a project.")
    gated = Gates(request.settings).guard(request.folder).gated_files
    return Destination(Path(request.folder), confined=True, gated=gated), None


def _data_file(request: Request, options: Options, job: Job, copies: Copies) -> Prepared:
    file = Path(real(options.output or request.settings.data_folder / "exports"))
    if options.output is None or os.path.isdir(file):
        file /= data_files.name_for(job)
    destination = Destination(file.parent, confined=False)
    operations = data_files.plan(job, destination, file.name, copies, prune=options.prune)
    return Prepared(request.folder, options.detail, [job], destination, operations, data_file=file)

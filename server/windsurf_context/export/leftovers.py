"""What would be lost, or would break, if Windsurf's folders were deleted after an export."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from windsurf_context.core.files import Refusal, read_bytes, walk_folders
from windsurf_context.core.model import Record, Skipped, Source
from windsurf_context.core.names import printable
from windsurf_context.core.wording import counted, some_of
from windsurf_context.export import manifests, mentions
from windsurf_context.export.compare import Operation
from windsurf_context.export.job import Job, Leftover
from windsurf_context.export.mentions import in_brand_folder, joined
from windsurf_context.sources.ignore import IgnoreRules, is_ignored
from windsurf_context.sources.scan import Scan
from windsurf_context.windsurf.locations import BRANDS, CREDENTIAL_FILE, MCP_CONFIG, NEVER_ENTERED, NEVER_OPENED

_NOTHING_OF_ITS_OWN = ("empty", "duplicate", "generated")
_MARKER = re.compile(r"<!-- \w+ windsurf-context:.*?-->")


def would_go(path: str) -> bool:
    """Whether it lies in one of the workspace's own Windsurf folders."""
    return in_brand_folder(path) and not (path.startswith("../") or os.path.isabs(path))


def has_folders(disk: Scan) -> bool:
    return any(would_go(entry.path) for entries in (disk.sources, disk.setup, disk.skipped) for entry in entries)


def take_stock(
    disk: Scan, stored: Mapping[str, Record], jobs: Sequence[Job], operations: list[Operation]
) -> list[Leftover]:
    arrived = {op.path for op in operations if op.action != "conflict" and not op.is_spared}
    stuck = {output.source for job in jobs for output in job.outputs.values() if output.path not in arrived}
    conflicts = {op.path for op in operations if op.action == "conflict"}
    stuck |= {path for job in jobs for path, place in job.places.items() if job.unlinked(place.path) in conflicts}
    refused = [leftover for job in jobs for leftover in job.refused]
    refused_paths = {entry.path for entry in refused}
    left_hooks = any(source.name == "hooks" and source.path in refused_paths for source in disk.setup)
    found = list(refused)
    for source in (*disk.sources, *disk.setup):
        if would_go(source.path) or (source.name == "ignore" and source.path in stuck):
            found += _of_source(source, stored.get(source.path), jobs, stuck, refused_paths, left_hooks)
    as_setup = {folder for source in disk.setup for folder in (source.path, *map(str, Path(source.path).parents))}
    for entry in disk.skipped:
        if would_go(entry.path) and entry.reason not in _NOTHING_OF_ITS_OWN and entry.path not in as_setup:
            found.append(_of_skipped(entry, jobs))
    if has_folders(disk):
        found += _still_used(disk.workspace.root, jobs[0], operations)
    return list(dict.fromkeys(found))


def _of_source(
    source: Source,
    record: Record | None,
    jobs: Sequence[Job],
    stuck: set[str | None],
    refused: set[str],
    left_hooks: bool,
) -> Iterator[Leftover]:
    path, warnings = source.path, dict(source.warnings)
    places = [job.places[path] for job in jobs if path in job.places]
    if record is None or record.source.content_hash != source.content_hash:
        yield Leftover(path, "not_imported", "It is new or has changed since the import. Import again.")
    elif record.excluded or len(record.kept) < len(record.items):
        what = counted(len(record.items) - len(record.kept), "item") if record.kept else "all"
        yield Leftover(path, "excluded", f"You excluded {what} of it. Delete that if you no longer want it.")
    elif path in stuck:
        yield Leftover(path, "conflict", "Its export is in conflict. Resolve that, and export again.")
    elif "invalid_hooks" in warnings:
        yield Leftover(path, "invalid_hooks", warnings["invalid_hooks"])
    elif any(place.form == "native" for place in places):
        yield Leftover(path, "linked", "The target reads it here, through a link. Replace the link with the file.")
    elif not places and source.name != "hooks" and path not in refused:
        if source.kind == "setup" and left_hooks:
            yield Leftover(path, "unused", "Nothing that was exported uses it, but a hook that was not carried may.")
        elif source.kind == "setup":
            yield Leftover(path, "unused", "Nothing that was exported uses it. Move it, or delete it.")
        else:
            yield Leftover(path, "personal", "It is personal, and was not asked for.")
    if "secret" in warnings:
        yield Leftover(path, "secret", "Its credential was not carried. Keep that elsewhere, and take it out of here.")
    for name in source.unread:
        message = "It could not be read with its skill, or holds credentials. Copy it by hand if you need it."
        yield Leftover(joined(posixpath.dirname(path), name), "support_file", message)


def _of_skipped(entry: Skipped, jobs: Sequence[Job]) -> Leftover:
    if MCP_CONFIG.fullmatch(posixpath.basename(entry.path)):
        homes = "; ".join(f"{job.client.title} keeps a project's in {job.client.servers}" for job in jobs)
        message = f"It may hold credentials, so it is never opened. Set up its servers again: {homes}."
        return Leftover(entry.path, "mcp_servers", message)
    return Leftover(entry.path, entry.reason, entry.message)


def _still_used(root: str, job: Job, operations: list[Operation]) -> Iterator[Leftover]:
    """The files that something outside the folders points to, as the workspace will be once this is written."""
    pending = {op.path: op.new or b"" for op in operations if op.changes}
    users: dict[str, list[str]] = {}
    for path in sorted({*_other_files(root), *pending}):
        for target in dict.fromkeys(_pointed_to(root, path, pending.get(path))):
            users.setdefault(target, []).append(printable(path))
    for target, paths in sorted(users.items()):
        place = job.places.get(target)
        remedy = f"Point to {place.path} instead." if place and place.form != "native" else "Change that first."
        yield Leftover(printable(target), "referenced", f"Still needed by {some_of(paths)}. {remedy}")


def _pointed_to(root: str, path: str, content: bytes | None) -> Iterator[str]:
    file, name = os.path.join(root, path), posixpath.basename(path)
    if os.path.islink(file):
        target = Path(os.path.realpath(file))
        if target.is_relative_to(root) and would_go(target.relative_to(root).as_posix()):
            yield target.relative_to(root).as_posix()
        return
    if CREDENTIAL_FILE.fullmatch(name) or NEVER_OPENED.fullmatch(name) or manifests.is_manifest(path):
        return
    if name.endswith("ignore"):
        return
    with suppress(Refusal):
        content = read_bytes(file) if content is None else content
        if any(brand.encode() in content for brand in BRANDS):
            text = _MARKER.sub("", content.decode(errors="replace"))
            for readings in mentions.branded(text):
                paths = (joined(base, m.path) for m in readings for base in (posixpath.dirname(path), ""))
                yield from [p for p in paths if would_go(p) and os.path.isfile(os.path.join(root, p))][:1]
            if _is_acted_on(name, content):
                paths = (
                    joined(base, m) for m in mentions.branded_folders(text) for base in (posixpath.dirname(path), "")
                )
                yield from (p for p in paths if would_go(p) and os.path.isdir(os.path.join(root, p)))


def _is_acted_on(name: str, content: bytes) -> bool:
    """Code and instructions for agents. A README that names a whole folder only describes it."""
    is_for_agents = (
        name.lower().startswith(("agent", "claude", "gemini", "skill", "copilot")) or b"windsurf-context:" in content
    )
    return is_for_agents or not name.lower().endswith((".md", ".mdx", ".rst", ".txt"))


def _other_files(root: str) -> Iterator[str]:
    """Every file and link outside Windsurf's folders, dependencies and the folders that git ignores."""
    rules: dict[str, tuple[IgnoreRules, ...]] = {root: ()}
    for folder, subfolders, names in walk_folders(root):
        ignore = rules.pop(folder)
        if ".gitignore" in names:
            ignore += (IgnoreRules(folder, [".gitignore"]),)
        paths = {name: os.path.join(folder, name) for name in subfolders if name.lower() not in BRANDS}
        links = [name for name, path in paths.items() if os.path.islink(path)]
        subfolders[:] = [
            name
            for name, path in paths.items()
            if name not in NEVER_ENTERED and not is_ignored(ignore, path, is_folder=True)
        ]
        rules |= {paths[name]: ignore for name in subfolders}
        yield from (Path(folder, name).relative_to(root).as_posix() for name in (*names, *links))

"""Export, as a dry run or for real."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from windsurf_context.clients import TARGETS
from windsurf_context.core import markers
from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.git import holds_a_home
from windsurf_context.core.model import Detail, FileAction, Record, Target, digest
from windsurf_context.core.screen import printable, screen
from windsurf_context.core.settings import real
from windsurf_context.core.wording import counted, some_of
from windsurf_context.export import jsonl, mnemo, placing
from windsurf_context.export.job import Job, Output, privacy, slug
from windsurf_context.export.orphans import orphaned_files, unknown_sources
from windsurf_context.export.writer import Destination, Operation
from windsurf_context.service import Answer, Request, elsewhere, views
from windsurf_context.service.results.exporting import Exported, FileEntry
from windsurf_context.sources.changes import changed_paths
from windsurf_context.sources.walk import Gates
from windsurf_context.store import records, workspaces
from windsurf_context.store.connection import reading

_DATA_FORMATS = {"mnemo": mnemo, "jsonl": jsonl}
_ORPHANED_BLOCK = "Its managed block holds rules that exist nowhere else. Delete the block's two marks to keep them."


class _Stored(NamedTuple):
    records: list[Record]
    imported: bool
    held: set[str]
    """The paths that the store holds or, as far as it remembers, has held."""
    notes: list[Do]


class _Prepared(NamedTuple):
    destination: Destination
    operations: list[Operation]
    next_step: Advice
    notes: Sequence[str] = ()


def export(
    request: Request,
    target: Target,
    write: bool = False,
    include_memories: bool = False,
    detail: Detail = "summary",
    *,
    output: Path | None = None,
    for_user: bool = False,
) -> Answer[Exported]:
    """`output` and `for_user` reach outside the workspace, so only the command line passes them."""
    if write:
        request.settings.require_writable()
    if output and target not in _DATA_FORMATS:
        raise ContextError(
            f"Only mnemo and jsonl go to a file of your choice. The {target} files go where that tool reads them."
        )
    if for_user and not (target in TARGETS and TARGETS[target].user_folder):
        raise ContextError("That target has no folder for the user.", Do("again", ("include_global",), ("user",)))
    asked = frozenset(["global"] if for_user else [*request.scopes.shared, *(["memories"] if include_memories else [])])
    stored, imported, held, notes = _stored(request)
    chosen = [
        record for record in stored if privacy(record.source) in asked or not (privacy(record.source) or for_user)
    ]
    if not (chosen or imported):
        what = "No global rules have been imported" if for_user else f"Nothing has been imported for {request.folder}"
        raise ContextError(f"{what}.", Do("import", ("include_global",) if for_user else (), after="first"))
    job = Job(target, request.folder, chosen, asked, for_user)
    is_data = target in _DATA_FORMATS
    prepared = _data_file(request, job, output) if is_data else _tool_files(request, job, held)
    destination, operations, next_step, more_notes = prepared

    if not (imported or for_user or is_data):
        # Before the first import the store knows no rules, which must not read as "every rule was removed".
        operations = [op for op in operations if op.path in job.outputs]
    actions = Counter(operation.action for operation in operations)
    has_changes = any(actions[action] for action in ("create", "update", "delete"))
    if write:
        destination.write(operations, request.last_chance, private=is_data)
    if personal := len(stored) - len(chosen):
        left_out = f"{counted(personal, 'personal source')} left out (Memories, AGENTS.local.md):"
        notes.append(Do("again", ("include_memories",), before=left_out))
    summary = " ".join([_summary(job, actions, written=write), *more_notes])
    if has_changes and not write:
        next_step = Do("again", ("write",), needs_consent=True)
    elif actions["conflict"]:
        next_step = "What is in conflict was not carried over. Resolve that and export again."
    shown_from = destination.root if is_data or for_user else None
    result: Exported = {
        "summary": summary,
        "workspace": request.folder,
        "target": target,
        "written": write,
        "losses": [{"path": path, "code": code, "message": message} for path, code, message in job.losses],
        "files": [_entry(operation, shown_from, detail) for operation in operations],
    }
    return Answer(result, [next_step, *([] if for_user else notes)])


_PLANNED = {"create": "to create", "update": "to update", "delete": "to delete", "conflict": "in conflict"}
_DONE = {"create": "created", "update": "updated", "delete": "deleted", "conflict": "in conflict and left alone"}


def _summary(job: Job, actions: Counter[FileAction], *, written: bool) -> str:
    words = _DONE if written else _PLANNED
    tally = ", ".join(f"{number:,} {words.get(action, action)}" for action, number in actions.items())
    lead = f"Exported for {job.target}" if written else f"Dry run: nothing was written. Files for {job.target}"
    summary = f"{lead}: {tally or 'no files needed'}."
    if job.losses:
        summary += f" {len(job.losses):,} listed under losses."
    if job.native:
        summary += f" Read by the tool itself, so not copied: {some_of(job.native)}."
    return summary


def _stored(request: Request) -> _Stored:
    with reading(request.settings.store) as db:
        workspace = request.workspace(db, inherit=False)
        visible = records.visible(workspace, request.scopes.shared)
        stored, headers = records.load(db, visible).values(), records.load_headers(db, visible)
        notes = elsewhere.unasked_scopes(db, request)
        held = workspaces.paths_ever_held(db, workspace.owner)
        imported = bool(held) or workspaces.was_ever_imported(db, workspace.owner)
    usable = [record for record in stored if record.kept and record.state != "retired"]
    changed = changed_paths(workspace, request.scopes, request.settings, headers, ())
    if edited := [path for path in changed if Path(request.folder, path).exists()]:
        notes.append(Do("import", before=f"Changed on disk since the import: {some_of(edited)}. To carry that,"))
    return _Stored(usable, imported, held, notes)


def _tool_files(request: Request, job: Job, held: set[str]) -> _Prepared:
    client = job.client
    folders = map(job.folder, [client.rules.folder, client.skills] if client.rules else [client.skills])
    if job.for_user and client.user_folder:
        variable, name = client.user_folder
        destination = Destination(Path(real(os.environ.get(variable) or f"~/{name}")), confined=False)
    elif holds_a_home(request.folder, request.settings):
        raise ContextError("Files exported into the home folder would apply to every project. Export from a project.")
    else:
        gated = Gates(request.settings).guard(request.folder).gated_files
        destination = Destination(Path(request.folder), confined=True, gated=gated)
    asked = job.asked | {job.target}
    earlier = destination.earlier_output(folders, job.target)
    shared = destination.block_seal("AGENTS.md") if client.rules is None else None
    unknown = unknown_sources([*earlier.values(), *filter(None, [shared])], held, request.folder)
    orphans = orphaned_files(earlier, unknown)
    job.reserved |= {path.lower() for path, seal in earlier.items() if path in orphans or not seal.groups <= asked}
    placing.place(job)
    operations = destination.compare(job.outputs.values(), {p: earlier[p] for p in earlier.keys() - orphans}, asked)
    if shared and unknown.intersection(shared.sources) and job.blocks.pop("AGENTS.md"):
        operations.append(Operation("AGENTS.md", "conflict", message=_ORPHANED_BLOCK))
    operations += filter(None, (destination.compare_block(path, job.blocks[path], job.target) for path in job.blocks))
    kept = f"Kept what was exported from {some_of(sorted(unknown))}, which this store has never held."
    return _Prepared(destination, operations, client.next_step, [kept] if unknown else [])


def _data_file(request: Request, job: Job, output: Path | None) -> _Prepared:
    data_format = _DATA_FORMATS[job.target]
    # The arguments are in the name, so that leaving one out does not replace a fuller export.
    name = "-".join([slug(os.path.basename(request.folder)), digest(request.folder)[:6], *sorted(job.asked)])
    file = Path(real(output or request.settings.data_folder / "exports"))
    if output is None or file.is_dir():
        file /= name + data_format.SUFFIX
    destination = Destination(file.parent, confined=False)
    content = markers.sealed(data_format.render(job), file.name).encode()
    earlier = {file.name: seal} if (seal := destination.seal_of(file.name)) else {}
    outputs = [Output(file.name, content)] if content else []
    operations = destination.compare(outputs, earlier, job.asked | {job.target})
    return _Prepared(destination, operations, data_format.next_step(job, str(file)))


def _entry(operation: Operation, root: Path | None, detail: Detail) -> FileEntry:
    path = (root / operation.path).as_posix() if root else operation.path
    entry: FileEntry = {"path": printable(path), "action": operation.action}
    if operation.source:
        entry["source"] = operation.source
    if operation.message:
        entry["message"] = operation.message
    if detail == "full" and operation.action in ("create", "update", "delete"):
        try:
            # The old side comes from the disk, which has not been screened.
            entry["diff"] = views.diff(
                screen((operation.old or b"").decode()).text, screen((operation.new or b"").decode()).text
            )
        except UnicodeDecodeError:
            entry["diff"] = "(a binary file)"
    return entry

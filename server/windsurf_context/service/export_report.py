"""An export that has been worked out, and the result that tells of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.model import Detail
from windsurf_context.core.names import printable
from windsurf_context.core.screen import screen
from windsurf_context.core.wording import counted, some_of
from windsurf_context.export import data_files, manifests
from windsurf_context.export.compare import Operation
from windsurf_context.export.destination import Destination
from windsurf_context.export.hooks import Carried
from windsurf_context.export.job import Job, Leftover
from windsurf_context.export.leftovers import would_go
from windsurf_context.service import Answer, views
from windsurf_context.service.results.exporting import Exported, FileEntry, RepairEntry

_PLANNED = {"create": "to create", "update": "to update", "delete": "to delete", "conflict": "in conflict"}
_DONE = {"create": "created", "update": "updated", "delete": "deleted", "conflict": "in conflict and left alone"}
_REMEDIES = {
    "hooks_not_asked": Do("again", ("include_hooks",), before="Hooks run code. To carry them,", needs_consent=True),
    "ignore_not_asked": Do("again", ("include_ignore",), before="To keep ignored files unread,"),
}


class Prepared(NamedTuple):
    workspace: str
    detail: Detail
    jobs: list[Job]
    destination: Destination
    operations: list[Operation]
    hooks: Sequence[Carried] = ()
    leftovers: Sequence[Leftover] = ()
    has_folders: bool = False
    data_file: Path | None = None
    notes: Sequence[Do] = ()

    @property
    def is_data(self) -> bool:
        return self.data_file is not None

    @property
    def is_in_workspace(self) -> bool:
        return not (self.is_data or self.jobs[0].user_folder)

    @property
    def has_changes(self) -> bool:
        return any(operation.changes for operation in self.operations)

    @property
    def has_conflicts(self) -> bool:
        return any(operation.action == "conflict" for operation in self.operations)

    def hooks_question(self) -> str | None:
        """What to ask before it is written, if it sets up or changes code that runs by itself."""
        files = set()
        for job in self.jobs:
            bundle = manifests.of_part(job.home, "hooks")
            if job.client.guards and bundle in job.outputs:
                files |= {
                    job.folder(job.client.guards.file),
                    *(p for p, out in job.outputs.items() if out.bundle == bundle),
                }
        if not any(operation.changes and operation.path in files for operation in self.operations):
            return None
        commands = "\n".join(dict.fromkeys(f"{hook.event}: {hook.command}" for hook in self.hooks))
        agents = " and ".join(job.client.title for job in self.jobs if job.client.guards)
        return f"{agents} will run these commands by itself in {self.workspace}:\n{commands}\nSet them up?"


def report(prepared: Prepared, *, written: bool) -> Answer[Exported]:
    jobs, is_pending = prepared.jobs, prepared.has_changes and not written
    losses = dict.fromkeys(loss for job in jobs for loss in job.losses)
    remaining = sorted({leftover.path for leftover in prepared.leftovers if would_go(leftover.path)})
    repairs = _repairs(prepared)
    lists = {"losses": losses, "leftovers": prepared.leftovers, "repairs": repairs}
    listed = ", ".join(f"{len(entries):,} under {name}" for name, entries in lists.items() if entries)
    native = dict.fromkeys(path for job in jobs for path, place in job.places.items() if place.form == "native")
    spared = sum(operation.is_spared for operation in prepared.operations)
    sentences = [
        _tally(prepared, written=written),
        f"Listed: {listed}." if listed else "",
        f"Read by the tool itself, so not copied: {some_of(list(native))}." if native else "",
        f"Kept {counted(spared, 'file')} with text which this store has never held." if spared else "",
        _verdict(remaining, is_pending=is_pending) if prepared.has_folders else "",
    ]
    result: Exported = {
        "summary": " ".join(filter(None, sentences)),
        "workspace": prepared.workspace,
        "target": jobs[0].target,
        "targets": [job.target for job in jobs],
        "written": written,
        "safe_to_delete": prepared.is_in_workspace and not remaining and not is_pending,
        "hooks": [
            {"path": p, "event": event, "command": command} for p, event, command in dict.fromkeys(prepared.hooks)
        ],
        "losses": [{"path": path, "code": code, "message": message} for path, code, message in losses],
        "leftovers": [{"path": path, "reason": why, "message": message} for path, why, message in prepared.leftovers],
        "files": [_file(prepared, operation) for operation in prepared.operations],
        "repairs": repairs,
    }
    reasons = {leftover.reason for leftover in prepared.leftovers}
    advice = [*_next_steps(prepared, is_pending=is_pending), *(do for why, do in _REMEDIES.items() if why in reasons)]
    if spared:
        advice.append(Do("again", ("prune",), before="To delete or replace those last copies,", needs_consent=True))
    return Answer(result, [*advice, *prepared.notes])


def _tally(prepared: Prepared, *, written: bool) -> str:
    words, targets = _DONE if written else _PLANNED, ", ".join(job.target for job in prepared.jobs)
    actions = Counter(operation.action for operation in prepared.operations)
    tally = ", ".join(f"{number:,} {words.get(action, action)}" for action, number in actions.items())
    lead = f"Exported for {targets}" if written else f"Dry run: nothing was written. Files for {targets}"
    return f"{lead}: {tally or 'no files needed'}."


def _verdict(remaining: list[str], *, is_pending: bool) -> str:
    if remaining:
        return f"Do not delete Windsurf's folders yet: see {some_of(remaining)}."
    return f"{'Once this is written, you' if is_pending else 'You'} can delete Windsurf's folders."


def _next_steps(prepared: Prepared, *, is_pending: bool) -> list[Advice]:
    job = prepared.jobs[0]
    if is_pending:
        return [Do("again", ("write",), needs_consent=True)]
    if prepared.has_conflicts:
        return ["What is in conflict was not carried over. Resolve that and export again."]
    if prepared.data_file:
        return [data_files.FORMATS[job.target].next_step(job, str(prepared.data_file))]
    return [job.client.next_step for job in prepared.jobs]


def _shown(prepared: Prepared, path: str) -> str:
    return printable(path if prepared.is_in_workspace else (prepared.destination.root / path).as_posix())


def _repairs(prepared: Prepared) -> list[RepairEntry]:
    """With their lines in the exported files. One that is in conflict does not get them."""
    contents = {op.path: op.new for op in prepared.operations if op.new and op.action != "conflict"}
    starts: dict[tuple[str, str], int] = {}
    entries: list[RepairEntry] = []
    for job in prepared.jobs:
        for path, within, line, before, after in job.repairs:
            if (content := contents.get(job.unlinked(path))) is None:
                continue
            if (path, within) not in starts:
                text, part = (t.replace("\r\n", "\n") for t in (content.decode(errors="replace"), within))
                # A description or a hook's command stands quoted in its file.
                at = next((at for piece in (part, after) if (at := text.rfind(piece)) >= 0), 0)
                starts[path, within] = text.count("\n", 0, at) + 1
            entries.append(
                {"path": _shown(prepared, path), "line": starts[path, within] + line, "before": before, "after": after}
            )
    return entries


def _file(prepared: Prepared, operation: Operation) -> FileEntry:
    entry: FileEntry = {"path": _shown(prepared, operation.path), "action": operation.action}
    if operation.source:
        entry["source"] = operation.source
    if operation.message:
        entry["message"] = operation.message
    if prepared.detail == "full" and operation.changes:
        try:
            # The old side comes from the disk, which has not been screened.
            old, new = (screen((side or b"").decode()).text for side in (operation.old, operation.new))
            entry["diff"] = views.diff(old, new)
        except UnicodeDecodeError:
            entry["diff"] = "(a binary file)"
    return entry

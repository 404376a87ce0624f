"""List, preview and import."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import Change, Choices, Detail, Plan, Record, Step
from windsurf_context.core.wording import counted, some_of
from windsurf_context.core.workspace import Known, Workspace
from windsurf_context.items.build import build_items
from windsurf_context.plan.difference import make_plan
from windsurf_context.service import Answer, Request, views
from windsurf_context.service.results import ItemEntry
from windsurf_context.service.results.importing import Imported, Listing, Preview
from windsurf_context.sources.fate import Fates
from windsurf_context.sources.memories import UNASSIGNED, selected_folders
from windsurf_context.sources.scan import Scan, scan
from windsurf_context.store import Database, history, records, workspaces
from windsurf_context.store.connection import reading, writing
from windsurf_context.windsurf import limits
from windsurf_context.windsurf.activation import Task
from windsurf_context.windsurf.locations import WORKSPACE_SUMMARY

_PLANNED = {"add": "to add", "update": "to update", "remove": "to remove"}
_DONE = {"add": "added", "update": "updated", "remove": "removed"}


def scan_alone(request: Request) -> Scan:
    """The disk, with no help from the store, which may be damaged."""
    workspace = Known({}, request.settings).workspace(request.folder, inherit=False)
    return scan(workspace, request.scopes, request.settings, request.progress)


def list_sources(request: Request, files: Sequence[str] = (), detail: Detail = "summary") -> Answer[Listing]:
    found = scan_alone(request)
    task = Task(found.workspace, files)
    entries = []
    for source in found.sources:
        entry = views.source_entry(source)
        if files:
            why = task.why(source) or (task.offers(source) and "offered by its description")
            if not why:
                continue
            entry["why"] = why
        if detail == "full":
            entry["text"] = source.body.strip("\n")
        entries.append(entry)
    if not found.sources:
        summary = _nothing_found(request)
    elif files:
        summary = f"{len(entries):,} of {counted(len(found.sources), 'source')} apply to {some_of(files)}."
    else:
        kinds = Counter(source.kind for source in found.sources)
        names = {"agents": "AGENTS.md file", "legacy": "legacy file", "memory": "Memory"}
        summary = f"Found {', '.join(counted(n, names.get(kind, kind)) for kind, n in kinds.items())}."
    result: Listing = {
        "summary": f"{summary}{_attention(found)} Nothing was written.",
        "workspace": request.folder,
        "withheld": [views.withheld_entry(entry) for entry in found.withheld],
        "skipped": [views.skipped_entry(entry) for entry in found.skipped],
        "sources": entries,
    }
    return Answer(
        result, [Do("preview", after="to see what an import would store") if found.sources else _TRY_ELSEWHERE]
    )


_TRY_ELSEWHERE = Do("workspaces", before="Check the folder:", after="to see those that Windsurf has opened")


def _nothing_found(request: Request) -> str:
    return (
        f"Found no Windsurf context to import for {request.folder}. Looked for {WORKSPACE_SUMMARY}, "
        f"and for Memories under {request.settings.home / '.codeium'}."
    )


def _attention(found: Scan) -> str:
    codes = Counter(warning.code for source in found.sources for warning in source.warnings)
    grave = {"secret": "a credential (redacted)", "hidden_text": "hidden text"}
    parts = [f"{counted(codes.pop(code), 'file')} with {what}" for code, what in grave.items() if code in codes]
    if codes:
        parts.append(counted(codes.total(), "other warning" if parts else "warning"))
    if skipped := sum(entry.count or 1 for entry in found.skipped if entry.reason != "generated"):
        parts.append(f"{counted(skipped, 'file')} skipped")
    if found.withheld:
        parts.append(f"{sum(entry.count for entry in found.withheld):,} withheld")
    return f" Needs attention: {', '.join(parts)}." if parts else ""


@dataclass(slots=True)
class Draft:
    """Today's items and the caller's choices: all of a plan but the store. The slow part, done outside the lock."""

    request: Request
    scan: Scan
    others: list[Workspace]
    fresh: list[Record]
    choices: Choices
    _latest: tuple[Plan, dict[int, Record]] | None = None

    def against(self, db: Database) -> tuple[Plan, dict[int, Record]]:
        stored = records.load(db, records.visible(self.scan.workspace, self.request.scopes.shared))
        for other in self.others:
            stored |= records.load(db, records.memories_of(*other.memory_owners))
        if self._latest is None or self._latest[1] != stored:
            self._latest = make_plan(self.fresh, list(stored.values()), self.choices, Fates(self.scan)), stored
        return self._latest

    def plan(self) -> Plan:
        with reading(self.request.settings.store) as db:
            return self.against(db)[0]


def draft(request: Request, choices: Choices) -> Draft:
    memory_workspaces = choices.memory_workspaces
    if memory_workspaces:
        request.settings.require_allowed("other-memories")
    with reading(request.settings.store) as db:
        known = workspaces.known(db, request.settings)
        workspace = known.workspace(request.folder, inherit=False)
        adopted = records.memory_keys(db, workspace.memory_owners)
    others = [
        known.workspace(folder, inherit=False) for folder in selected_folders(memory_workspaces, request.settings)
    ]
    unassigned = UNASSIGNED in memory_workspaces
    found = scan(workspace, request.scopes, request.settings, request.progress, others, unassigned, adopted)
    fresh = []
    for done, source in enumerate(found.sources):
        request.progress("Splitting and classifying", done, len(found.sources))
        fresh.append(Record(source, build_items(source)))
    return Draft(request, found, others, fresh, choices)


def _steps(plan: Plan) -> list[Step]:
    return [step for change in plan.changes for step in change.steps]


def _about_missing(plan: Plan) -> str:
    states = Counter(change.after.state for change in plan.changes if change.after and change.after.kept)
    notes = {
        "missing": "Gone from the disk, and still served from the store: {}.",
        "retired": "Deleted from a rules folder, so stored but no longer served or exported: {}.",
    }
    return "".join(f" {notes[state].format(counted(n, 'source'))}" for state, n in states.items() if state in notes)


def preview_of(
    request: Request, choices: Choices, detail: Detail = "summary", only: Sequence[str] = ()
) -> Answer[Preview]:
    return preview(draft(request, choices), detail, only)


def preview(prepared: Draft, detail: Detail = "summary", only: Sequence[str] = ()) -> Answer[Preview]:
    request, found = prepared.request, prepared.scan
    plan = prepared.plan()
    items = [_planned_entry(found.workspace, change, step, detail) for change in plan.changes for step in change.steps]
    counts = views.counts(_steps(plan))
    sources = sum(bool(change.steps) for change in plan.changes)
    summary = f"{counted(len(items), 'item')} from {counted(sources, 'source')}: {views.tally(counts, _PLANNED)}."
    summary += _about_missing(plan)
    if not items:
        summary = _nothing_found(request)
    doubtful = sum(item.get("doubtful", False) and item["action"] in ("add", "update") for item in items)

    if plan.has_changes:
        advice = [
            Do("import", ("plan_id",), after=f"{plan.id} and the same arguments", needs_consent=True),
            Do("again", ("exclude",), after="to leave something out"),
        ]
    else:
        advice = [Do("recall", before="The store is up to date:", after="to use it") if items else _TRY_ELSEWHERE]
    if doubtful:
        advice.append(Do("again", ("types",), after=f"to correct the {counted(doubtful, 'doubtful type')}"))
    if counts["missing"]:
        advice.append(Do("import", ("prune",), before="Missing items have lost their file, and stay stored until you"))

    wanted = set(only)
    if unknown := wanted.difference(*((item["id"], item["path"]) for item in items if wanted)):
        raise ContextError(
            f"This plan has no item or source {some_of(sorted(unknown))}.", Do("again", without=("only",))
        )
    result: Preview = {
        "summary": f"Preview only: nothing was written. {summary}{_attention(found)}",
        "workspace": request.folder,
        "plan_id": plan.id,
        "state_id": plan.state_id,
        "has_changes": plan.has_changes,
        "counts": counts,
        "always_on": {
            "chars": sum(item["chars"] for item in items if _is_always_on(item)),
            "file_limit": limits.EARLY_FILE_LIMIT,
            "total_limit": limits.EARLY_TOTAL_LIMIT,
        },
        "withheld": [views.withheld_entry(entry) for entry in found.withheld if not wanted],
        "skipped": [views.skipped_entry(entry) for entry in found.skipped if not wanted],
        "warnings": [
            {"path": source.path, "code": code, "message": message}
            for source in found.sources
            for code, message in source.warnings
            if not wanted or source.path in wanted
        ],
        "items": [item for item in items if not wanted or item["id"] in wanted or item["path"] in wanted],
    }
    return Answer(result, advice)


def _is_always_on(item: ItemEntry) -> bool:
    return item["trigger"] == "always_on" and item["action"] in ("add", "update", "unchanged")


def _planned_entry(workspace: Workspace, change: Change, step: Step, detail: Detail) -> ItemEntry:
    entry = views.item_entry(change.source, step.item)
    entry["action"] = step.action
    entry["chars"] = len(step.item.text)
    if change.source.owner not in ("", workspace.owner, *workspace.memory_owners):
        entry["workspace"] = change.source.owner
    if step.item.excluded:
        entry["excluded"] = True
    if change.before and change.before.pinned:
        entry["pinned"] = True
    if detail == "full":
        entry["text"] = step.item.text
        if step.action == "update" and step.previous and step.previous.text != step.item.text:
            entry["diff"] = views.diff(step.previous.text, step.item.text)
    return entry


class Question(NamedTuple):
    plan_id: str
    text: str | None
    """What to ask the person, if the plan reaches beyond the workspace."""


def question(prepared: Draft, plan_id: str | None) -> Question:
    plan = prepared.plan()
    _require_current(plan, plan_id)
    workspace = prepared.request.folder
    beyond: Counter[str] = Counter()
    for change in plan.changes:
        source = change.source
        if source.scope != "workspace":
            origin = f"your {source.scope} files"
        elif source.kind == "memory" and source.owner not in prepared.scan.workspace.memory_owners:
            origin = f"the Memories of {source.owner}"
        elif source.key in prepared.scan.unassigned:
            origin = "Memories of no known workspace"
        else:
            continue
        if change.undoable:
            beyond[origin] += sum(step.action != "unchanged" for step in change.steps)
    if not beyond:
        return Question(plan.id, None)
    reach = some_of([f"{counted(number, 'item')} from {origin}" for origin, number in beyond.items()], 6)
    return Question(
        plan.id, f"This import into {workspace} reaches beyond the workspace: {reach}. Go ahead? (plan {plan.id})"
    )


def _require_current(plan: Plan, plan_id: str | None) -> None:
    if plan_id is not None and plan_id != plan.id:
        raise ContextError(
            "This plan is out of date: the files, the store or the arguments differ from its preview. "
            "Nothing was written.",
            Do("preview", after="again, and import that plan with the same arguments"),
            code="stale_plan",
        )


def apply(prepared: Draft, plan_id: str | None = None) -> Answer[Imported]:
    request = prepared.request
    request.settings.require_writable()
    with writing(request.settings.store, create=bool(prepared.fresh)) as db:
        plan, stored = prepared.against(db)
        _require_current(plan, plan_id)
        import_id = history.apply(db, prepared.scan.workspace.owner, plan, stored)
        request.last_chance()
    counts = views.counts(_steps(plan))
    advice = [Do("recall", after="to use it"), Do("export", after="to write it out for other tools")]
    if import_id is not None:
        summary = f"Imported: {views.tally(counts, _DONE) or 'your choices were saved'}."
        advice.append(Do("undo", after="to take it back"))
        if shared := sorted({change.source.scope for change in plan.changes if change.undoable} - {"workspace"}):
            advice.append(Do("recall", tuple(f"include_{s}" for s in shared), after="to get the shared items too"))
    elif plan.changes:
        summary = f"Nothing changed: {views.tally(counts, _DONE) or 'everything is excluded'}."
    else:
        summary, advice = _nothing_found(request), [_TRY_ELSEWHERE]
    result: Imported = {
        "summary": summary + _about_missing(plan) + _attention(prepared.scan),
        "workspace": request.folder,
        "import_id": import_id,
        "counts": counts,
    }
    return Answer(result, advice)

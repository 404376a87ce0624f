"""Memories that are saved, edited and forgotten here. The store has the only copy, so it keeps every revision."""

import secrets
from collections.abc import Sequence
from dataclasses import replace

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.files import LARGEST_FILE, with_plain_newlines
from windsurf_context.core.model import SAVED, Item, ItemType, Memory, Notice, Record, Source
from windsurf_context.core.screen import screen
from windsurf_context.core.wording import counted, shortened
from windsurf_context.items.build import build_items, corrected
from windsurf_context.service import Answer, Request, views
from windsurf_context.service.results import Result
from windsurf_context.service.results.memories import Found, MemoryAction, MemoryResult
from windsurf_context.sources.memories import memory_source
from windsurf_context.store import Database, memories, records
from windsurf_context.store.connection import reading, writing
from windsurf_context.store.upkeep import scrub
from windsurf_context.windsurf.memory_formats import MemoryRecord

_LONGEST_TITLE = 400
_MOST_TAGS = 30
_LONGEST_TAG = 100


def _by_id(db: Database, request: Request, memory_id: str) -> Memory:
    found = memories.claim(db, request.workspace(db), request.scopes.shared, "id", screen(memory_id).text)
    if found is None:
        raise ContextError(
            f"{request.folder} has no Memory {shortened(memory_id, 40)!a}.",
            Do("search", after="to see ids"),
            Do("import", ("exclude",), before="To drop a rule's item,"),
        )
    return found


def _build(owner: str, title: str, content: str, tags: Sequence[str]) -> Record:
    if not content.strip():
        raise ContextError("A Memory needs a text.", Do("again", ("content",)), Do("forget", after="to drop one"))
    if len(content.encode(errors="replace")) > LARGEST_FILE:
        raise ContextError("The text is over the limit of 2 MiB. Save one fact in each Memory.")
    if len(title) > _LONGEST_TITLE or len(tags) > _MOST_TAGS or any(len(tag) > _LONGEST_TAG for tag in tags):
        raise ContextError(
            f"Keep the title within {_LONGEST_TITLE} characters, and the tags to {_MOST_TAGS} of {_LONGEST_TAG} each.",
            Do("again", ("content",), after="holding the rest"),
        )
    draft = MemoryRecord("", title, with_plain_newlines(content).strip("\n"), tuple(tags), ())
    key = secrets.token_hex(6)
    source = memory_source(owner, SAVED, draft, key)
    return Record(source, (replace(build_items(source)[0], id=key),))


def save(
    request: Request,
    title: str | None = None,
    content: str | None = None,
    tags: Sequence[str] | None = None,
    chosen_type: ItemType | None = None,
    memory_id: str | None = None,
) -> Answer[MemoryResult]:
    """Fields that are None keep their stored value."""
    request.settings.require_writable()
    # Checked before the store is opened, so that a refused call does not create it.
    draft = None if memory_id else _build(request.folder, title or "", content or "", tags or ())
    with writing(request.settings.store, create=draft is not None) as db:
        workspace = request.workspace(db)
        if draft:
            old = memories.claim(db, workspace, (), "fingerprint", draft.items[0].fingerprint)
        else:
            old = _by_id(db, request, memory_id or "")
        if old:
            if draft:  # A repeat adds to the Memory, and takes nothing from it.
                title, tags = old.source.name or title, [*old.source.tags, *(tags or ())][:_MOST_TAGS]
            title, content = title or old.source.name, old.item.text if content is None else content
            tags = old.source.tags if tags is None else tags
            chosen_type = chosen_type or (old.item.type if old.item.corrected else None)
        new = _build(workspace.memory_owners[0], title or "", content or "", tags or ())
        item = corrected(new.items[0], chosen_type) if chosen_type else new.items[0]
        same = old is not None and _facts(old.source, old.item) == _facts(new.source, item)
        if old is None:
            saved = memories.add(db, new.source, item)
        elif not same or item.corrected != old.item.corrected:
            saved = memories.revise(db, old.number, new.source, item)
        else:
            saved = old if old.status == "active" else memories.set_status(db, old.number, "active")
        request.last_chance()

    action: MemoryAction = (
        "created" if not old else "restored" if old.item.excluded else "unchanged" if same else "updated"
    )
    verb = {"created": "Saved", "unchanged": "Already had"}.get(action, action.capitalize())
    summary = f'{verb} the Memory "{saved.item.title}" ({saved.item.type}, id {saved.item.id}).'
    result = _result(summary, action, saved, new.source.warnings)
    if old and old.item.text != item.text:
        result["previous_text"] = old.item.text
    return Answer(result, [Do("edit", before="It is served when it is relevant. To change it,")])


def _facts(source: Source, item: Item) -> object:
    return item.title, item.text, item.type, source.tags


def forget(request: Request, memory_id: str) -> Answer[MemoryResult]:
    request.settings.require_writable()
    with writing(request.settings.store, create=False) as db:
        memory = memories.set_status(db, _by_id(db, request, memory_id).number, "forgotten")
        request.last_chance()
    summary = f'Forgot the Memory "{memory.item.title}". It is no longer served, found or exported.'
    return Answer(_result(summary, "forgotten", memory), [Do("restore", before="To bring it back,")])


def _result(summary: str, action: MemoryAction, memory: Memory, warnings: Sequence[Notice] = ()) -> MemoryResult:
    return {
        "summary": " ".join([summary, *(warning.message for warning in warnings)]),
        "action": action,
        "redacted": "secret" in dict(warnings),
        "warnings": views.warning_entries(warnings),
        "item": views.stored_entry(memory.record, memory.item),
    }


def erase(request: Request, memory_id: str) -> Answer[Result]:
    """The one final act."""
    request.settings.require_writable()
    with writing(request.settings.store, create=False) as db:
        mine = memories.load(db, memories.visible(request.workspace(db), request.scopes.shared))
        # Erasing it again finishes what a kill or a full disk left undone.
        erased = (memory for memory in mine if memory.status == "erased" and memory.item.id == memory_id)
        memory = next(erased, None) or _by_id(db, request, memory_id)
        memories.erase(db, memory.number)
    notes = [f"Erased the Memory {memory_id}, with all its earlier texts."]
    notes += (
        f"Deleted {copy}, an older copy of the store that held it." for copy in scrub(request.settings.store, memory_id)
    )
    advice = ["Exports and backups that you made earlier still hold it."]
    if memory.source.path != SAVED:
        advice.append(f"It came from {memory.source.path}, which was not touched and will not bring it back.")
    return Answer({"summary": " ".join(notes)}, advice)


def list_memories(request: Request, *, forgotten: bool = False) -> Answer[Found]:
    with reading(request.settings.store) as db:
        workspace = request.workspace(db)
        owned = [memory.record for memory in memories.load(db, memories.visible(workspace))]
        filed = records.load(db, records.memories_of(*workspace.memory_owners))
    items = [
        views.stored_entry(record, item)
        for record in (*owned, *(filed[row] for row in sorted(filed, reverse=True)))
        for item in record.items
        if item.text and item.excluded == forgotten
    ]
    items.sort(key=lambda item: item["imported_at"], reverse=True)
    summary = f"{counted(len(items), 'forgotten Memory' if forgotten else 'Memory')} in {request.folder}."
    advice = Do("restore", before="To bring one back,") if forgotten else Do("edit", before="To change one,")
    return Answer({"summary": summary, "workspace": request.folder, "items": items}, [advice])

"""Memories that are saved, edited and forgotten here. They are pinned: the user's only copy."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.files import LARGEST_FILE, with_plain_newlines
from windsurf_context.core.model import SAVED, ItemType, Record
from windsurf_context.core.screen import screen
from windsurf_context.core.wording import counted, shortened
from windsurf_context.items.build import build_items, corrected
from windsurf_context.service import Answer, Request, views
from windsurf_context.service.results.memories import Found, MemoryResult
from windsurf_context.sources.memories import memory_source
from windsurf_context.store import Database, records, search
from windsurf_context.store.connection import reading, writing
from windsurf_context.store.records import Where
from windsurf_context.windsurf.memory_formats import MemoryRecord

_LONGEST_TITLE = 400
_MOST_TAGS = 30
_LONGEST_TAG = 100


def _own(db: Database, request: Request) -> Where:
    return records.memories_of(*request.workspace(db).memory_owners)


def _find(
    db: Database, request: Request, column: Literal["id", "fingerprint"], value: str
) -> tuple[int, Record] | None:
    matching = records.load(db, records.among(search.holders(db, _own(db, request), column, value)))
    return min(matching.items(), key=lambda found: not found[1].kept, default=None)


def _by_id(db: Database, request: Request, memory_id: str) -> tuple[int, Record]:
    found = _find(db, request, "id", screen(memory_id).text)
    if found is None:
        raise ContextError(
            f"{request.folder} has no Memory {shortened(memory_id, 40)!a}.",
            Do("search", after="to see ids"),
            Do("import", ("exclude",), before="To drop a rule's item,"),
        )
    return found


def _build(request: Request, title: str, content: str, tags: Sequence[str]) -> Record:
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
    source = memory_source(request.folder, SAVED, draft, key)
    return Record(source, (replace(build_items(source)[0], id=key),), pinned=True)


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
    new = None if memory_id else _build(request, title or "", content or "", tags or ())
    with writing(request.settings.store, create=new is not None) as db:
        found = (
            _find(db, request, "fingerprint", new.items[0].fingerprint) if new else _by_id(db, request, memory_id or "")
        )
        old = found[1] if found else None
        if old:
            was = old.items[0]
            if not memory_id:  # A repeat adds to the Memory, and takes nothing from it.
                title, tags = old.source.name or title, [*old.source.tags, *(tags or ())][:_MOST_TAGS]
            new = _build(
                request,
                title or old.source.name,
                was.text if content is None else content,
                old.source.tags if tags is None else tags,
            )
            origin = replace(old.source, name=new.source.name, tags=new.source.tags, warnings=new.source.warnings)
            new = replace(new, source=origin, items=(replace(new.items[0], id=was.id),))
            chosen_type = chosen_type or (was.type if was.corrected else None)
        assert new is not None
        if not old:
            new = replace(new, source=replace(new.source, owner=request.workspace(db).memory_owners[0]))
        item = corrected(new.items[0], chosen_type) if chosen_type else new.items[0]
        new = replace(new, items=(replace(item, imported_at=records.now()),))
        same = old is not None and _facts(old) == _facts(new)
        if old and same and old.pinned and old.kept:
            new = replace(old, source=new.source)
        else:
            _swap(db, request, found[0] if found else None, new)

    item = new.items[0]
    result = _result(new)
    result["action"] = "created" if not old else "restored" if not old.kept else "unchanged" if same else "updated"
    verb = {"created": "Saved", "unchanged": "Already had"}.get(result["action"], result["action"].capitalize())
    notes = (warning.message for warning in new.source.warnings)
    result["summary"] = " ".join([f'{verb} the Memory "{item.title}" ({item.type}, id {item.id}).', *notes])
    if old and old.items[0].text != item.text:
        result["previous_text"] = old.items[0].text
    return Answer(result, [Do("edit", before="It is served when it is relevant. To change it,")])


def _facts(record: Record) -> object:
    item = record.items[0]
    return item.title, item.text, item.type, record.source.tags


def forget(request: Request, memory_id: str) -> Answer[MemoryResult]:
    request.settings.require_writable()
    with writing(request.settings.store, create=False) as db:
        row, old = _by_id(db, request, memory_id)
        item = replace(old.items[0], excluded=True)
        new = replace(old, source=replace(old.source, warnings=()), items=(item,), pinned=True)
        _swap(db, request, row, new)
    result = _result(new)
    result["action"] = "forgotten"
    result["summary"] = f'Forgot the Memory "{item.title}". It is no longer served, found or exported.'
    return Answer(result, [Do("restore", before="To bring it back,")])


def _swap(db: Database, request: Request, row: int | None, record: Record) -> None:
    records.delete(db, records.among([row] if row else []))
    records.insert(db, [(record, None)])
    request.last_chance()


def _result(record: Record) -> MemoryResult:
    return {
        "summary": "",
        "action": "unchanged",
        "redacted": "secret" in dict(record.source.warnings),
        "warnings": views.warning_entries(record.source.warnings),
        "item": views.stored_entry(record, record.items[0]),
    }


def list_memories(request: Request, *, forgotten: bool = False) -> Answer[Found]:
    with reading(request.settings.store) as db:
        stored = records.load(db, _own(db, request))
    items = [
        views.stored_entry(record, item)
        for _, record in sorted(stored.items(), reverse=True)
        for item in record.items
        if item.text and item.excluded == forgotten
    ]
    summary = f"{counted(len(items), 'forgotten Memory' if forgotten else 'Memory')} in {request.folder}."
    advice = Do("restore", before="To bring one back,") if forgotten else Do("edit", before="To change one,")
    return Answer({"summary": summary, "workspace": request.folder, "items": items}, [advice])

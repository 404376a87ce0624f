"""Search, and what it lends to recall: the Memories for a task, and the order of offered rules."""

import re
from collections.abc import Sequence
from contextlib import suppress

from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.header import ItemType
from windsurf_context.core.meaning import files
from windsurf_context.core.meaning.loading import load
from windsurf_context.core.wording import counted, shortened
from windsurf_context.core.workspace import Workspace
from windsurf_context.service import Answer, Request, elsewhere, views
from windsurf_context.service.elsewhere import existing_workspace
from windsurf_context.service.results import ItemEntry
from windsurf_context.service.results.memories import Found, Sought
from windsurf_context.store import Database, headers, hits, ranking, vectors, workspaces
from windsurf_context.store.connection import reading
from windsurf_context.store.shelf import Entry, Reach, reach
from windsurf_context.store.words import terms_of

LONGEST_QUERY = 2000
MOST_RESULTS = 100
NOT_IMPORTED = Do("import", after="after a preview, to bring in its Windsurf rules")
_MEMORIES_SERVED = 10
_OFFERS_RANKED = 200
_LONGEST_RULE = 800


def search_context(
    request: Request, query: str, item_type: ItemType | None = None, limit: int = 10, kind: Sought | None = None
) -> Answer[Found]:
    check_query(query)
    if not 1 <= limit <= MOST_RESULTS:
        raise ContextError(f"The limit must be from 1 to {MOST_RESULTS}.")
    with reading(request.settings.store) as db:
        workspace = existing_workspace(db, request)
        scores = ranking.score(db, reach(workspace, request.scopes.shared, kind), query, request.settings.model)
        items = entries(db, scores.best(limit, (lambda entry: entry.type == item_type) if item_type else None))
        is_empty = not (items or workspaces.has_sources(db, workspace.owner, *workspace.memory_owners))
        unasked = [] if items and any(scores.matches) else elsewhere.unasked_scopes(db, request)
    notes = [f'{counted(len(items), "result")} for "{shortened(query, 80)}"{", best first" if items else ""}.']
    advice: list[Advice] = [
        Do("recall", after="to see which rules apply to a task") if items else "Try other or fewer words."
    ]
    if items and not any(scores.matches):
        notes.append("None shares a word with it, so these are only the nearest in meaning.")
    if len(items) > 1:
        items = [item if item["kind"] == "memory" else excerpted(item, query, _LONGEST_RULE) for item in items]
    if any("excerpt" in item for item in items):
        advice.append(Do("recall", ("mentions",), before="To read all of an excerpt's rule,", after="set to its path"))
    if is_empty:
        notes.append(f"Nothing has been imported for {request.folder}.")
        advice = [NOT_IMPORTED]
    by_meaning = load(request.settings.model) is not None
    if not by_meaning:
        status = files.status(request.settings.model)
        notes.append(status.message)
        advice += status.advice
    elif scores.shelf.meanings and (missing := scores.shelf.meanings.missing):
        notes.append(f"The model has yet to read {counted(missing, 'text')}, which only words can find.")
        advice.append(Do("download", before="To catch up,"))
    result: Found = {
        "summary": " ".join(notes),
        "workspace": request.folder,
        "searched_by": "meaning" if by_meaning else "words",
        "items": items,
    }
    if workspace.root != request.folder:
        result["imported_workspace"] = workspace.root
    return Answer(result, [*advice, *unasked])


def check_query(query: str) -> None:
    if len(query) > LONGEST_QUERY:
        raise ContextError(f"The query is over {LONGEST_QUERY:,} characters. Put the task in a sentence or two.")


def entries(db: Database, found: Sequence[Entry]) -> list[ItemEntry]:
    return [views.stored_entry(record, item) for record, item in hits.load(db, found)]


def excerpted(item: ItemEntry, query: str, most: int) -> ItemEntry:
    """A long text gives way to its stretch with most of the query's words, so that it leaves room for the others."""
    text = item["text"]
    if len(text) <= most:
        return item
    # A stem can end otherwise than its word, as `deploi` does.
    stems = [term[:-1] if len(term) > 4 else term for term in terms_of(query)]
    starts = [line.start() for line in re.finditer(r"(?m)^|(?<=[.。] )", text[: -most // 2])]

    def fit(start: int) -> int:
        opening = text[start : start + most // 2].casefold()
        return sum(stem in opening for stem in stems)

    start = max(starts, key=fit)
    end = start + most
    if end < len(text):
        end = max(text.rfind("\n", end - most // 4, end), 0) or max(text.rfind(" ", end - most // 4, end), 0) or end
    excerpt = f"{'… ' if start else ''}{text[start:end].strip()}{' …' if end < len(text) else ''}"
    return item | {"text": excerpt, "excerpt": True, "chars": len(text)}


def memories_for(db: Database, request: Request, workspace: Workspace, topic: str, *, fill_up: bool) -> list[ItemEntry]:
    """Those that fit the topic, with the newest to `fill_up` their number, and every preference."""
    scores = ranking.score(db, reach(workspace, request.scopes.shared, "memory"), topic, request.settings.model)
    newest = scores.shelf.newest()
    preferences = [entry for entry in newest if entry.type == "preference"]
    fitting = scores.best(_MEMORIES_SERVED)
    spare = [entry for entry in newest if entry.type != "preference" and entry not in fitting] if fill_up else []
    return entries(db, list(dict.fromkeys([*fitting, *preferences, *spare[: _MEMORIES_SERVED - len(fitting)]])))


def sources_by_fit(db: Database, request: Request, source_ids: Sequence[int], topic: str) -> list[int]:
    if not topic or len(source_ids) < 2:
        return list(source_ids)
    scores = ranking.score(db, Reach(headers.among(source_ids)), topic, request.settings.model)
    return list(dict.fromkeys([*(entry.source for entry in scores.best(_OFFERS_RANKED)), *source_ids]))


def embed_new_texts(request: Request, seconds: float = 20) -> None:
    """Follows a commit, so it cannot fail it. What does not fit in the time waits for the next write."""
    if model := load(request.settings.model):
        with suppress(ContextError):
            with reading(request.settings.store) as db:
                within = reach(request.workspace(db), request.scopes.shared)
            vectors.catch_up(request.settings.store, within, model, request.progress, seconds)

"""Search."""

from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import ItemType
from windsurf_context.core.wording import counted, shortened
from windsurf_context.service import Answer, Request, elsewhere, views
from windsurf_context.service.elsewhere import existing_workspace
from windsurf_context.service.results.memories import Found
from windsurf_context.store import records, search, workspaces
from windsurf_context.store.connection import reading
from windsurf_context.store.words import match_expression

LONGEST_QUERY = 2000


MOST_RESULTS = 100
NOT_IMPORTED = Do("import", after="after a preview, to bring in its Windsurf rules")


def search_context(request: Request, query: str, item_type: ItemType | None = None, limit: int = 10) -> Answer[Found]:
    check_query(query)
    if not 1 <= limit <= MOST_RESULTS:
        raise ContextError(f"The limit must be from 1 to {MOST_RESULTS}.")
    with reading(request.settings.store) as db:
        workspace = existing_workspace(db, request)
        visible = records.visible(workspace, request.scopes.shared)
        hits = search.ranked(db, match_expression(query), visible, limit, item_type) or search.ranked(
            db, match_expression(query, prefixes=True), visible, limit, item_type
        )
        items = [views.stored_entry(record, item) for record, item in search.load_hits(db, hits)]
        is_empty = not workspaces.has_sources(db, workspace.owner, *workspace.memory_owners)
        unasked = [] if items else elsewhere.unasked_scopes(db, request)
    summary = f'{counted(len(items), "result")} for "{shortened(query, 80)}"{", best first" if items else ""}.'
    result: Found = {"summary": summary, "workspace": request.folder, "items": items}
    advice: Advice = Do("recall", after="to see which rules apply to a task") if items else "Try other or fewer words."
    if workspace.root != request.folder:
        result["imported_workspace"] = workspace.root
    if is_empty:
        result["summary"] += f" Nothing has been imported for {request.folder}."
        advice = NOT_IMPORTED
    return Answer(result, [advice, *unasked])


def check_query(query: str) -> None:
    if len(query) > LONGEST_QUERY:
        raise ContextError(f"The query is over {LONGEST_QUERY:,} characters. Put the task in a sentence or two.")

"""Search."""

from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import ItemType
from windsurf_context.core.wording import counted, shortened
from windsurf_context.service import Answer, Request, elsewhere, views
from windsurf_context.service.results.memories import Found
from windsurf_context.store import Database, records, search, workspaces
from windsurf_context.store.connection import reading
from windsurf_context.store.words import match_expression

LONGEST_QUERY = 2000


MOST_RESULTS = 100
NOT_IMPORTED = Do("import", after="after a preview, to bring in its Windsurf rules")


def search_context(request: Request, query: str, item_type: ItemType | None = None, limit: int = 10) -> Answer[Found]:
    check_query(query)
    if not 1 <= limit <= MOST_RESULTS:
        raise ContextError(f"The limit must be from 1 to {MOST_RESULTS}.")
    visible = records.visible(request.workspace, request.scopes.shared)
    with reading(request.settings.store) as db:
        hits = search.ranked(db, match_expression(query), visible, limit, item_type) or search.ranked(
            db, match_expression(query, prefixes=True), visible, limit, item_type
        )
        items = [views.stored_entry(record, item) for record, item in search.load_hits(db, hits)]
        is_empty = not workspaces.has_sources(db, request.workspace)
        relative = elsewhere.imported_relative(db, request)
        unasked = [] if items else elsewhere.unasked_scopes(db, request)
        require_known(db, request)
    summary = f'{counted(len(items), "result")} for "{shortened(query, 80)}"{", best first" if items else ""}.'
    result: Found = {"summary": summary, "workspace": request.workspace, "items": items}
    advice: Advice = Do("recall", after="to see which rules apply to a task") if items else "Try other or fewer words."
    if relative:
        result["summary"] += " " + elsewhere.belongs_to(request, relative)
        advice = Do("search", after=f"in {relative}")
        result["imported_workspace"] = relative
    elif is_empty:
        result["summary"] += f" Nothing has been imported for {request.workspace}."
        advice = NOT_IMPORTED
    return Answer(result, [advice, *unasked])


def check_query(query: str) -> None:
    if len(query) > LONGEST_QUERY:
        raise ContextError(f"The query is over {LONGEST_QUERY:,} characters. Put the task in a sentence or two.")


def require_known(db: Database, request: Request) -> None:
    """A folder that is gone can still be asked about, but only if the store knows it."""
    if not workspaces.has_sources(db, request.workspace):
        request.settings.workspace(request.workspace)

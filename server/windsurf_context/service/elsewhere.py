"""What the store holds just out of a request's reach, and a user would want to hear of."""

from pathlib import Path

from windsurf_context.core.advice import Do
from windsurf_context.core.git import holds_a_home, in_main_checkout
from windsurf_context.service import Request
from windsurf_context.store import Database, workspaces


def imported_relative(db: Database, request: Request) -> str | None:
    """The imported workspace of which this folder, not imported itself, is a sub-folder or a git worktree."""
    if workspaces.has_imported_sources(db, request.workspace):
        return None
    checkout = in_main_checkout(request.workspace, request.settings)
    candidates = [*Path(request.workspace).parents, *([Path(checkout), *Path(checkout).parents] if checkout else [])]
    for folder in map(str, candidates):
        known = workspaces.has_sources(db, folder)
        if known and request.settings.allows(folder) and not holds_a_home(folder, request.settings):
            return folder
    return None


def belongs_to(request: Request, relative: str) -> str:
    return f"{request.workspace} was not imported itself: it belongs to the imported workspace {relative}."


def unasked_scopes(db: Database, request: Request) -> list[Do]:
    """One step for each scope that was imported, and that only its argument keeps out."""
    return [
        Do("again", (f"include_{scope}",), before=f"The imported {scope} rules are left out. If the user wants them,")
        for scope in workspaces.shared_scopes(db)
        if scope not in request.scopes and scope not in request.settings.forbidden
    ]

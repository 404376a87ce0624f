"""The Memories that come unasked, each as its id, title and text."""

from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.store import Database, headers, search
from windsurf_context.store.words import match_expression


def standing(db: Database, workspace: Workspace, scopes: Scopes) -> list[tuple[str, str, str]]:
    hits = search.standing(db, headers.memories_of(*workspace.memory_owners), 50)
    return [(item.id, item.title, item.text) for _, item in search.load_hits(db, hits) if item.type == "preference"]


def fitting(
    db: Database, workspace: Workspace, scopes: Scopes, settings: Settings, prompt: str
) -> list[tuple[str, str, str]]:
    hits = search.ranked(db, match_expression(prompt[:2000]), headers.memories_of(*workspace.memory_owners), 3)
    return [(item.id, item.title, item.text) for _, item in search.load_hits(db, hits)]

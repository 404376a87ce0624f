"""The Memories that come unasked, each as its id, title and text."""

from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.store import Database, offering


def standing(db: Database, workspace: Workspace, scopes: Scopes) -> list[tuple[str, str, str]]:
    return _dated(offering.preferences(db, workspace, scopes.shared))


def fitting(
    db: Database, workspace: Workspace, scopes: Scopes, settings: Settings, prompt: str
) -> list[tuple[str, str, str]]:
    return _dated(offering.for_prompt(db, workspace, scopes.shared, prompt, settings.model))


def _dated(notes: list[offering.Note]) -> list[tuple[str, str, str]]:
    return [(note.id, f"{note.title} ({note.date})", note.text) for note in notes]

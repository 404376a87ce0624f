"""The shape of every result: the tools' output schemas and the command line's JSON."""

from typing import NotRequired

# Pydantic builds schemas only from this TypedDict before Python 3.12.
from typing_extensions import TypedDict

from windsurf_context.core.model import Action, ItemType, Kind, Scope, Trigger


class Result(TypedDict):
    summary: str
    next: NotRequired[str]
    """Every front end adds it."""


class Paged(Result):
    next_cursor: NotRequired[str]


class Text(TypedDict):
    part: NotRequired[int]
    continues: NotRequired[bool]


class WarningEntry(TypedDict):
    code: str
    message: str


class PathWarning(WarningEntry):
    path: str


class ItemEntry(Text):
    id: str
    title: str
    type: ItemType
    confidence: float
    reason: str
    lines: list[int]
    path: str
    kind: Kind
    scope: Scope
    trigger: Trigger | None
    globs: NotRequired[list[str]]
    description: NotRequired[str]
    directory: NotRequired[str]
    tags: NotRequired[list[str]]
    workspace: NotRequired[str]
    action: NotRequired[Action]
    chars: NotRequired[int]
    doubtful: NotRequired[bool]
    corrected: NotRequired[bool]
    excluded: NotRequired[bool]
    pinned: NotRequired[bool]
    missing: NotRequired[bool]
    content_hash: NotRequired[str]
    imported_at: NotRequired[str]
    text: NotRequired[str]
    diff: NotRequired[str]

"""The shape of every result: the tools' output schemas and the command line's JSON."""

from typing import Literal, NotRequired

# Pydantic builds schemas only from this TypedDict before Python 3.12.
from typing_extensions import TypedDict

from windsurf_context.core.model import Action, FileAction, ItemType, Kind, Scope, Target, Trigger


class Result(TypedDict):
    summary: str
    next: str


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


class SkippedEntry(TypedDict):
    path: str
    reason: str
    message: str
    duplicate_of: NotRequired[str]
    count: NotRequired[int]


class WithheldEntry(TypedDict):
    scope: Literal["global", "enterprise", "memory"]
    count: int
    argument: str
    message: str
    workspace: NotRequired[str]


class SourceEntry(Text):
    path: str
    name: str
    kind: Kind
    scope: Scope
    trigger: Trigger | None
    declared_trigger: str | None
    globs: list[str]
    description: str
    directory: str
    chars: int
    warnings: list[WarningEntry]
    why: NotRequired[str]
    text: NotRequired[str]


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


class Counts(TypedDict):
    add: int
    update: int
    remove: int
    missing: int
    unchanged: int
    excluded: int


class Listing(Paged):
    workspace: str
    withheld: list[WithheldEntry]
    skipped: list[SkippedEntry]
    sources: list[SourceEntry]


class AlwaysOn(TypedDict):
    chars: int
    file_limit: int
    total_limit: int


class Preview(Paged):
    workspace: str
    plan_id: str
    state_id: str
    has_changes: bool
    counts: Counts
    always_on: AlwaysOn
    withheld: list[WithheldEntry]
    skipped: list[SkippedEntry]
    warnings: list[PathWarning]
    items: list[ItemEntry]


class Imported(Result):
    workspace: str
    import_id: int | None
    counts: Counts


class Rule(Text):
    path: str
    name: str
    kind: Kind
    scope: Scope
    trigger: Trigger
    why: str
    text: str


class Offer(TypedDict):
    name: str
    path: str
    kind: Kind
    description: str


class Context(Paged):
    workspace: str
    stale: bool
    stale_paths: NotRequired[list[str]]
    imported_workspace: NotRequired[str]
    rules: list[Rule]
    memories: list[ItemEntry]
    available: list[Offer]


class Found(Paged):
    workspace: str
    imported_workspace: NotRequired[str]
    items: list[ItemEntry]


class MemoryResult(Result):
    action: Literal["created", "updated", "restored", "unchanged", "forgotten"]
    redacted: bool
    warnings: list[WarningEntry]
    item: ItemEntry
    previous_text: NotRequired[str]


class FileEntry(Text):
    path: str
    action: FileAction
    source: NotRequired[str]
    message: NotRequired[str]
    diff: NotRequired[str]


class Exported(Paged):
    workspace: str
    target: Target
    written: bool
    losses: list[PathWarning]
    files: list[FileEntry]


class WorkspaceEntry(TypedDict):
    path: str
    exists: bool
    opened_in_windsurf: bool
    imported: bool
    imported_at: str | None
    items: int
    memories: int


class Workspaces(Paged):
    workspaces: list[WorkspaceEntry]

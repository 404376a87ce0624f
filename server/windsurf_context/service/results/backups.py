"""What a backup and a restore return."""

from typing_extensions import TypedDict

from windsurf_context.core.header import Scope
from windsurf_context.service.results import Result


class Backup(Result):
    path: str
    scopes: list[Scope]
    workspaces: list[str]


class Gains(TypedDict):
    workspace: str | None
    """None for what all workspaces share."""
    files: int
    memories: int
    updated: int
    earlier: int


class Restoration(Result):
    written: bool
    workspaces: list[Gains]
    left_out: list[Scope]

"""What an export returns."""

from typing import NotRequired

from windsurf_context.core.model import FileAction, Target
from windsurf_context.service.results import Paged, PathWarning, Text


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

"""What the history of a file returns."""

from typing import TypedDict

from windsurf_context.core.header import Trigger
from windsurf_context.service.results import Result


class Version(TypedDict):
    imported_at: str
    in_use: bool
    ids: list[str]
    trigger: Trigger | None
    globs: list[str]
    description: str
    text: str
    support_files: list[dict[str, object]]


class Versions(Result):
    versions: list[Version]

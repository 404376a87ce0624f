"""What searching and saving return."""

from typing import Literal, NotRequired

from windsurf_context.service.results import ItemEntry, Paged, Result, WarningEntry

MemoryAction = Literal["created", "updated", "restored", "unchanged", "forgotten"]


class Found(Paged):
    workspace: str
    imported_workspace: NotRequired[str]
    searched_by: NotRequired[Literal["meaning", "words"]]
    items: list[ItemEntry]


class MemoryResult(Result):
    action: MemoryAction
    redacted: bool
    warnings: list[WarningEntry]
    item: ItemEntry
    previous_text: NotRequired[str]

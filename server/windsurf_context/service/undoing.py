"""Undo."""

import os
from functools import partial

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import SHARED, Record
from windsurf_context.core.wording import some_of
from windsurf_context.core.workspace import Workspace
from windsurf_context.service import Answer, Request, views
from windsurf_context.service.results.importing import Imported
from windsurf_context.store import history
from windsurf_context.store.connection import writing

_DONE = {"add": "brought back", "update": "reverted", "remove": "removed"}


class OnlyCopy(ContextError):
    """The undo would drop sources whose files no longer exist."""


def undo(request: Request, import_id: int | None = None, *, spare_only_copies: bool = False) -> Answer[Imported]:
    request.settings.require_writable()
    with writing(request.settings.store, create=False) as db:
        workspace = request.workspace(db, inherit=False)
        undone = history.undo(db, workspace.owner, import_id, partial(_require_allowed, request, workspace))
        lost = [path for path in undone.dropped_paths if not os.path.exists(os.path.join(request.folder, path))]
        if lost and spare_only_copies:
            raise OnlyCopy(f"This drops the store's copy of files that no longer exist: {some_of(lost)}.")
        request.last_chance()
    counts = views.counts(undone.steps)
    summary = f"Undid import {undone.import_id}: {views.tally(counts, _DONE) or 'no item changed'}."
    if lost:
        summary += f" Now neither stored nor on disk: {some_of(lost)}."
    result: Imported = {
        "summary": f"{summary} Your files were not touched.",
        "workspace": request.folder,
        "import_id": undone.import_id,
        "counts": counts,
    }
    return Answer(result, [Do("preview", after="to see how the files differ from the store now")])


def _require_allowed(request: Request, workspace: Workspace, touched: list[Record]) -> None:
    if gated := sorted({record.source.scope for record in touched if record.source.scope not in request.scopes}):
        arguments = tuple(f"include_{scope}" for scope in gated)
        raise ContextError(f"That import changed {' and '.join(gated)} items.", Do("again", arguments))
    for owner in {record.source.owner for record in touched} - {SHARED, workspace.owner, *workspace.memory_owners}:
        request.settings.require_allowed("other-memories")
        request.settings.workspace(owner, must_exist=False)

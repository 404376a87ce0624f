"""One run of the hook: what is due, less what the conversation has, as far as one answer goes."""

import os
import re
import zlib
from contextlib import suppress

from windsurf_context.clients import HOOKS
from windsurf_context.clients.interface import Event
from windsurf_context.core.header import stamp_of
from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.hook import wording
from windsurf_context.hook.due import Due
from windsurf_context.hook.wording import WHOLE
from windsurf_context.store import Database, conversations, headers
from windsurf_context.store.connection import reading
from windsurf_context.store.conversations import Conversation

_PATIENCE_SECONDS = 0.3
_LONGEST_PROMPT = 200_000
_TOLD_OF_CHANGES = "changes"


def is_connected(client: str) -> bool:
    """Whether the user's own settings run this hook, in which case the plugin stands back."""
    with suppress(OSError), open(HOOKS[client].file(), encoding="utf-8", errors="replace") as file:
        return re.search(rf"windsurf.context[^{{}}]*?\bhook\W+{client}\b", file.read()) is not None
    return False


def answer(client: str, event: Event, settings: Settings, scopes: Scopes, part: int, parts: int) -> str:
    """An event may have several entries, which run in any order. Each takes what the ones before it left."""
    if len(event.prompt) > _LONGEST_PROMPT or not settings.store.is_file():
        return ""
    folder = settings.workspace(event.folder)
    with (
        reading(settings.store, wait=_PATIENCE_SECONDS) as db,
        conversations.conversation(settings.store, f"{client}-{event.conversation}", folder) as record,
    ):
        if event.moment in ("start", "prompt"):
            _join(record, event, part)
        is_last = parts == 1 or len(record.parts) == parts
        due = Due(db, HOOKS[client], event, _workspace(db, settings, folder, record), scopes, record)
        pieces = due.rules()
        if is_last or event.moment == "start":
            pieces += due.memories(settings)
        pieces += due.offers()
        if event.history == "copied":
            record.given.update((piece.key, WHOLE) for piece in pieces)
            return ""
        changed = _changes(due, event, settings) if is_last and (pieces or event.moment in ("start", "prompt")) else []
        if is_last and event.moment == "start":
            conversations.drop_old(settings.store)
        return wording.fitted(pieces, record.given, HOOKS[client].most, changed, scopes, is_last=is_last)


def _join(record: Conversation, event: Event, part: int) -> None:
    """Counts this entry in. The first of a start finds the conversation empty."""
    if record.event != event.moment or part in record.parts:
        record.event, record.parts = event.moment, []
        if event.moment == "start" and event.history == "lost":
            record.given = {}
    record.parts.append(part)


def _workspace(db: Database, settings: Settings, folder: str, record: Conversation) -> Workspace:
    """An agent that has stepped into a folder with no import of its own still works on the project that it began in."""
    known = headers.known(db, settings)
    workspace = known.workspace(folder)
    if known.imported.get(workspace.owner) or folder == record.start:
        return workspace
    return known.workspace(settings.workspace(record.start))._replace(folder=folder)


def _changes(due: Due, event: Event, settings: Settings) -> list[str]:
    """The full comparison is slow to load, so after the start it waits until a file's stamp moves."""
    record = due.record
    if _TOLD_OF_CHANGES in record.given or not due.headers:
        return []
    stamps = 0
    for header in due.headers:
        if header.state == "present" and header.kind != "skill":
            stamp = "gone"
            with suppress(OSError):
                stamp = stamp_of(os.stat(os.path.join(due.workspace.root, header.path)))
            stamps = stamps if stamp == header.stamp else zlib.crc32(stamp.encode(), stamps)
    if event.moment != "start" and stamps == record.stamps:
        return []
    from windsurf_context.sources.changes import changed_paths

    record.stamps = stamps
    if changed := changed_paths(due.workspace, due.scopes, settings, due.headers, ()):
        record.given[_TOLD_OF_CHANGES] = WHOLE
    return changed

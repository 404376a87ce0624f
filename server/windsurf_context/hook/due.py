"""What Cascade would have been given at this moment, and the conversation does not have yet."""

import os
from functools import cached_property

from windsurf_context.clients.interface import Event, Hooks
from windsurf_context.core.header import Header
from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.hook import naming, wording
from windsurf_context.hook.loaded import Loaded
from windsurf_context.hook.wording import WHOLE, Piece
from windsurf_context.store import Database, headers
from windsurf_context.store.conversations import Conversation
from windsurf_context.windsurf.activation import Task, is_below_root, is_standing, servable


def _key(header: Header) -> str:
    """A rule that was edited and imported again is a new one."""
    return f"{header.path} {header.content_hash[:8]}"


class Due:
    def __init__(
        self, db: Database, hooks: Hooks, event: Event, workspace: Workspace, scopes: Scopes, record: Conversation
    ) -> None:
        self._db, self._hooks, self._event = db, hooks, event
        self.workspace, self.scopes, self.record = workspace, scopes, record
        files = [
            *event.files,
            *naming.files_in_command(event.command, workspace.folder),
            *naming.files_in_prompt(event.prompt, workspace.folder),
        ]
        self._task = Task(workspace, files, naming.mentions(event.prompt))
        self._at_start = event.moment == "start" or event.catches_up
        self._has_occasion = self._at_start or event.moment == "prompt" or bool(self._task.files)

    @cached_property
    def headers(self) -> list[Header]:
        where = headers.visible(self.workspace, self.scopes.shared)
        return headers.load_headers(self._db, where) if self._has_occasion else []

    @cached_property
    def _loaded(self) -> Loaded:
        folders = [os.path.join(self.workspace.checkout, *file[:-1]) for file in self._task.files]
        return Loaded(self._hooks, self.workspace, self.record.start, folders)

    def _lacks(self, key: str) -> bool:
        return self.record.given.get(key) != WHOLE

    def rules(self) -> list[Piece]:
        reasons = {
            header: why
            for header in self.headers
            if (self._at_start or not is_standing(header) or self._task.mentions(header))
            and (why := self._task.why(header))
        }
        lacking = [header for header in servable(reasons) if self._lacks(_key(header))]
        texts = headers.load_texts(self._db, [header.id for header in lacking])
        return [
            wording.rule(_key(header), header, reasons[header], texts[header.id])
            for header in lacking
            if not self._comes_anyway(header, texts[header.id])
        ]

    def _comes_anyway(self, header: Header, text: str) -> bool:
        """Whether the client gives it to the model by itself, now or on reading the file that the prompt names."""
        event = self._event
        is_attached = header.path in event.attached
        if not is_attached and (self._needs_a_read(header) or not self._loaded.has_rule(header, text)):
            return False
        if is_attached or event.moment != "prompt":
            self.record.given[_key(header)] = WHOLE
        return True

    def _needs_a_read(self, header: Header) -> bool:
        """It is due now, and the client would load it only with a file that it reads."""
        on_a_write = self._event.moment == "write" and header.kind == "agents" and not self._hooks.loads_on_write
        return not is_standing(header) and (on_a_write or self._task.mentions(header) is not None)

    def offers(self) -> list[Piece]:
        """Those of a sub-folder come with its first file."""
        near = self.headers if self._at_start else filter(is_below_root, self.headers)
        offered = [
            header
            for header in servable(header for header in near if self._task.offers(header, workflows=True))
            if self._lacks(f"offer {_key(header)}") and not self._task.why(header) and not self._loaded.offers(header)
        ]
        texts = headers.load_texts(self._db, [header.id for header in offered if not header.description])
        return [wording.offer(f"offer {_key(header)}", header, texts.get(header.id, "")) for header in offered]

    def memories(self, settings: Settings) -> list[Piece]:
        if not self._at_start and self._event.moment != "prompt":
            return []
        from windsurf_context.store import offering

        reach = self._db, self.workspace, self.scopes.shared
        notes = offering.preferences(*reach) if self._at_start else []
        if self._event.moment == "prompt":
            notes += offering.for_prompt(*reach, self._event.prompt, settings.model)
        return [wording.memory(note) for note in dict.fromkeys(notes) if self._lacks(note.id)]

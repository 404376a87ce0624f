"""What the client gives the model without us: the user's own files, and those that an export wrote."""

import os
import re
from collections.abc import Sequence
from functools import cached_property

from windsurf_context.clients.interface import Hooks
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.header import Header
from windsurf_context.core.workspace import Workspace

_DEEPEST_IMPORT = 4


def _text(path: str) -> str:
    try:
        return read_text(path) if os.path.isfile(path) else ""
    except Refusal:
        return ""


def _origins(text: str) -> Sequence[str]:
    if "windsurf-context:" not in text:
        return ()
    from windsurf_context.core.markers import read_seal

    seal = read_seal(text)
    return seal.sources if seal else ()


def _imports(path: str, text: str) -> list[str]:
    if "@" not in text:
        return []
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(text.split("```")[::2]))
    return [os.path.join(os.path.dirname(path), os.path.expanduser(to)) for to in re.findall(r"(?<!\S)@(\S+)", prose)]


class Loaded:
    def __init__(self, hooks: Hooks, workspace: Workspace, start: str, folders: Sequence[str]) -> None:
        self._hooks, self._workspace, self._start = hooks, workspace, start
        self._folders = dict.fromkeys([start, *folders])

    def has_rule(self, header: Header, text: str) -> bool:
        """The file itself, an export of it, or a copy, as of `.windsurfrules` in a CLAUDE.md."""
        if self._is_among(header, self._instruction_marks):
            return True
        # Frontmatter may keep a file to other paths.
        return any(f"\n{text}\n" in own for own in self._instructions.values() if not own.startswith("\n---"))

    def offers(self, header: Header) -> bool:
        return self._is_among(header, self._skill_marks)

    def _is_among(self, header: Header, marks: set[str]) -> bool:
        if not marks:
            return False
        origin = header.path if header.scope == "workspace" else f"{header.scope}:{header.name}"
        return origin in marks or os.path.realpath(os.path.join(self._workspace.checkout, header.path)) in marks

    @cached_property
    def _instructions(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        paths = [path for folder in self._folders for path in self._hooks.instructions(self._start, folder)]
        for _ in range(1 + _DEEPEST_IMPORT if self._hooks.follows_imports else 1):
            read = {path: _text(path) for path in dict.fromkeys(map(os.path.realpath, paths)) if path not in texts}
            texts |= read
            paths = [imported for path, text in read.items() for imported in _imports(path, text)]
        return {path: f"\n{text}\n" for path, text in texts.items() if text}

    @cached_property
    def _instruction_marks(self) -> set[str]:
        return {mark for path, text in self._instructions.items() for mark in (path, *_origins(text))}

    @cached_property
    def _skill_marks(self) -> set[str]:
        folders = filter(os.path.isdir, self._hooks.skills(self._start))
        skills = (os.path.join(folder, name, "SKILL.md") for folder in folders for name in os.listdir(folder))
        return {mark for path in skills for mark in (os.path.realpath(path), *_origins(_text(path)))}

"""One target's export: the records, the places and files that they get, and what is lost on the way."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from windsurf_context.clients import TARGETS
from windsurf_context.clients.interface import Files
from windsurf_context.core.credentials import MARKER
from windsurf_context.core.files import link_as_text
from windsurf_context.core.markers import Origin
from windsurf_context.core.model import Record, Source, Target, digest
from windsurf_context.core.wording import counted

CARRIED_SUFFIX = "-files"
"""`.windsurf/x` goes to `.claude-files/x`: at the same depth, which scripts rely on, and where no agent loads it."""

Form = Literal["native", "block", "rule", "skill", "command", "file"]


class Output(NamedTuple):
    path: str
    content: bytes
    source: str | None = None
    executable: bool = False
    bundle: str | None = None
    """Its files are written together, or not at all if an essential one is in conflict."""
    essential: bool = False
    exact: bool = False
    """Its line ends and its run bit matter."""
    origin: Origin | None = None
    """For a manifest, unless the file is a plain copy out of its skill."""


class Block(NamedTuple):
    text: str
    groups: tuple[str, ...]
    origins: tuple[Origin, ...] = ()


class Place(NamedTuple):
    """Where a target finds a source."""

    source: Source
    path: str
    form: Form
    readers: list[Files]
    """Each target that gets it from here. The first writes it."""
    name: str = ""


class Loss(NamedTuple):
    path: str
    code: str
    message: str


class Leftover(NamedTuple):
    path: str
    reason: str
    message: str


class Repair(NamedTuple):
    path: str
    within: str
    """The repaired text, in which `line` counts from 0. Its own place in the file is known only at the end."""
    line: int
    before: str
    after: str


def privacy(source: Source) -> str | None:
    """What had to be asked for to export a source. Such sources are kept out of the repository."""
    if source.scope != "workspace":
        return source.scope
    is_personal = source.kind == "memory" or (source.kind == "agents" and source.name.lower() == "agents.local")
    return "memories" if is_personal else None


def slug(name: str, longest: int = 56) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    text = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:longest].strip("-") or f"rule-{digest(name)[:6]}"
    # Windows keeps these names for devices.
    return f"{text}-rule" if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", text) else text


@dataclass(slots=True)
class Job:
    target: Target
    workspace: str
    records: list[Record]
    asked: frozenset[str]
    """Which of `memories`, `global`, `enterprise`, `hooks` and `ignore` were asked for."""
    setup: list[Source] = field(default_factory=list)
    user_folder: str | None = None
    """Set if the files go to the user's own folder, which is no repository."""
    reserved: set[str] = field(default_factory=set)
    """Paths, in lower case, that no new file may take."""
    places: dict[str, Place] = field(default_factory=dict)
    """By the source's path."""
    outputs: dict[str, Output] = field(default_factory=dict)
    blocks: dict[str, Block | None] = field(default_factory=dict)
    """The managed block of each shared file, or None where there should be none."""
    losses: list[Loss] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)
    refused: list[Leftover] = field(default_factory=list)
    """What of the hooks and ignore files this target does not get."""

    @property
    def client(self) -> Files:
        return TARGETS[self.target]

    @property
    def home(self) -> str:
        return "" if self.user_folder else self.client.skills.partition("/")[0]

    def folder(self, in_project: str) -> str:
        return in_project.partition("/")[2] if self.user_folder else in_project

    def spelled(self, path: str) -> str:
        """An exported file's path, as an agent in a workspace would open it."""
        return posixpath.join(self.user_folder or "", path)

    def add(self, outputs: Iterable[Output]) -> None:
        self.outputs |= {output.path: output for output in outputs}

    def lose(self, source: Source, code: str, message: str) -> None:
        self.losses.append(Loss(source.path, code, message))

    def groups(self, source: Source) -> list[str]:
        return [self.client.mark, *filter(None, [privacy(source)])]

    def part_groups(self, part: str) -> tuple[str, ...]:
        return (*{self.client.mark, self.target}, part, *(["global"] if self.user_folder else []))

    def on_disk(self, path: str) -> Path:
        return Path(self.workspace, path)

    def unlinked(self, path: str) -> str:
        """Where it leads, if it is a link that git checked out as text."""
        target = link_as_text(str(self.on_disk(path)))
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) if target else path

    def real(self, path: str) -> str:
        return os.path.realpath(self.on_disk(self.unlinked(path)))

    def report_screening(self, record: Record) -> None:
        source = record.source
        if "secret" in dict(source.warnings):
            support = (file.content.decode(errors="ignore") for file in source.support)
            text = "\n".join([source.name, source.description, *source.globs, record.text, *support])
            if redactions := text.count(MARKER):
                message = f"{counted(redactions, 'credential')} became {MARKER}. Refer to a variable instead."
                self.lose(source, "redacted", message)
        for code, message in source.warnings:
            if code in ("support_file", "hidden_text"):
                self.lose(source, code, message)

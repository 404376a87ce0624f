"""What the targets share: the records to export, the files they become, and what is lost on the way."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from windsurf_context.clients import TARGETS
from windsurf_context.clients.interface import Files
from windsurf_context.core.credentials import MARKER
from windsurf_context.core.model import Record, Source, Target, digest
from windsurf_context.core.wording import counted, some_of

_WINDSURF_PATH = re.compile(r"\.(?:windsurf|devin)[/\\](?:[\w./\\*-]*[\w/*])?")
_RELATIVE_LINK = re.compile(r"\]\(([^\s():#/][^\s():#]{0,300})[)# ]")


class Output(NamedTuple):
    path: str
    content: bytes
    source: str | None = None
    executable: bool = False
    bundle: str | None = None
    """A folder whose files are written together, or not at all if an essential one is in conflict."""
    essential: bool = False


class Block(NamedTuple):
    text: str
    sources: tuple[str, ...] = ()


class Loss(NamedTuple):
    path: str
    code: str
    message: str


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
    """Which of `memories`, `global` and `enterprise` were asked for."""
    for_user: bool = False
    """The files go to the user's own folder, which is no repository."""
    reserved: set[str] = field(default_factory=set)
    """Paths, in lower case, that no new file may take."""
    outputs: dict[str, Output] = field(default_factory=dict)
    blocks: dict[str, Block | None] = field(default_factory=dict)
    """The managed block of each shared file, or None where there should be none."""
    losses: list[Loss] = field(default_factory=list)
    native: list[str] = field(default_factory=list)
    """Sources that the target reads where they are."""

    @property
    def client(self) -> Files:
        return TARGETS[self.target]

    def folder(self, in_project: str) -> str:
        return in_project.partition("/")[2] if self.for_user else in_project

    def lose(self, source: Source, code: str, message: str) -> None:
        self.losses.append(Loss(source.path, code, message))

    def groups(self, source: Source) -> list[str]:
        return [self.target, *filter(None, [privacy(source)])]

    def on_disk(self, path: str) -> Path:
        return Path(self.workspace, path)

    def claim(self, source: Source, template: str) -> str:
        """A name that fills the template's `{}` with a path that nothing else has."""
        own = source.name if source.kind != "agents" else f"{source.directory} {source.name}"
        folder = source.directory or source.path.rpartition("/")[0].rpartition("/")[2].removesuffix("s")
        apart = privacy(source) or (folder if source.kind == "rule" or source.directory else source.kind)
        for name in (slug(own), f"{slug(own, 40)}-{slug(apart, 20)}", f"{slug(own)}-{digest(source.path)[:6]}"):
            if template.format(name).lower() not in self.reserved:
                break
        self.reserved.add(template.format(name).lower())
        if name != slug(own):
            self.lose(source, "renamed", f"Another source has its name, so it is exported as {name}.")
        return name

    def leave_in_place(self, record: Record) -> None:
        self.native.append(record.source.path)
        if left := len(record.items) - len(record.kept):
            message = f"The tool reads this file itself, with the {counted(left, 'item')} that you excluded."
            self.lose(record.source, "excluded_still_read", message)

    def report_links(self, record: Record, new_path: str) -> None:
        """Notes the relative links that lead to a file today, and would not from the exported file."""
        source = record.source
        own_files = {file.path for file in source.support}
        broken = []
        for link in dict.fromkeys(_RELATIVE_LINK.findall(record.text)):
            old, new = (self.on_disk(posixpath.dirname(path)) / unquote(link) for path in (source.path, new_path))
            old_target, new_target = os.path.normpath(old), os.path.normpath(new)
            if old_target != new_target and posixpath.normpath(link) not in own_files and os.path.isfile(old_target):
                broken.append(link)
        if broken:
            self.lose(source, "relative_link", f"From {new_path}, these links need a new path: {some_of(broken, 8)}.")

    def report_content(self, records: Iterable[Record]) -> None:
        """Notes each redaction, and each path that would break once Windsurf's folder is deleted."""
        exported = {output.source: output.path for output in self.outputs.values()}
        for record in records:
            source = record.source
            support = (file.content.decode(errors="ignore") for file in source.support)
            text = "\n".join([source.name, source.description, *source.globs, record.text, *support])
            if "secret" in dict(source.warnings) and (redactions := text.count(MARKER)):
                message = f"{counted(redactions, 'credential')} became {MARKER}. Refer to a variable instead."
                self.lose(source, "redacted", message)
            for path in dict.fromkeys(_WINDSURF_PATH.findall(text)):
                remedy = f"That file is exported as {exported[path]}." if path in exported else "Reword that mention."
                self.lose(
                    source, "windsurf_path", f"It mentions {path}, which breaks once that folder is deleted. {remedy}"
                )
            for code, message in source.warnings:
                if code in ("support_file", "hidden_text"):
                    self.lose(source, code, message)

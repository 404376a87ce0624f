"""Repairs a text for its new place. What cannot be repaired with certainty is a loss."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from urllib.parse import quote

from windsurf_context.core.model import Record, Source
from windsurf_context.core.wording import some_of
from windsurf_context.export import cascade, mentions
from windsurf_context.export.calls import Callees
from windsurf_context.export.cascade import Edit
from windsurf_context.export.copies import origin_of_file
from windsurf_context.export.job import Job, Output, Place, Repair
from windsurf_context.export.mentions import in_brand_folder, joined
from windsurf_context.export.moves import Moves
from windsurf_context.export.prose import Prose, closed


class Repairer:
    def __init__(self, job: Job, twins: Mapping[str, str], *, verbatim: bool) -> None:
        self._job, self._verbatim = job, verbatim
        self._moves = Moves(job, twins)
        self._callees = Callees(job)

    def text(self, place: Place, text: str, old_path: str | None = None) -> str:
        """Markdown, which a model reads."""
        job, prose = self._job, Prose(text)
        if place.source.kind == "memory":
            # With no version in their marker, Memories are known again by their very words.
            return self._applied(place, text, [])
        links = list(self._relative(place, text, old_path or place.source.path))
        if self._verbatim:
            self._report_unrepaired(place, text, links)
            return self._applied(place, text, [])
        edits = chain(
            cascade.without_turbo(job, place, text, prose),
            (_without_at(edit, text, prose) for edit in (*self._branded(place, text, place.source.directory), *links)),
            self._callees.edits(place, text, prose),
            cascade.tool_names(job, place, text, prose),
            cascade.escapes(job, place, text, prose),
        )
        return self._applied(place, text, edits)

    def description(self, place: Place, text: str) -> str:
        edits = chain(
            self._branded(place, text, place.source.directory), cascade.tool_names(self._job, place, text, Prose(text))
        )
        return self._applied(place, text, edits)

    def program(self, place: Place, text: str, folder: str) -> str:
        """A script or a command that runs in `folder`. Only its paths change."""
        return self._applied(place, text, self._branded(place, text, folder))

    def content(self, place: Place, old_path: str, content: bytes) -> bytes:
        try:
            text = content.decode()
        except UnicodeDecodeError:
            return content
        if old_path.lower().endswith(".md"):
            return self.text(place, text, old_path).encode()
        return content if "\0" in text else self.program(place, text, place.source.directory).encode()

    def needed_files(self) -> list[Output]:
        """The scripts and documents that the texts repaired since the last call lead to."""
        outputs = []
        for source, path in self._moves.wanted():
            (file,) = source.support
            place = self._job.places[source.path] = Place(source, path, "file", [self._job.client])
            self._job.report_screening(Record(source, ()))
            content = self.content(place, source.path, file.content)
            outputs.append(Output(path, content, source.path, file.executable, origin=origin_of_file(source)))
        return sorted(outputs, key=lambda output: output.path)

    def report_paths(self, source: Source, text: str) -> None:
        for path in dict.fromkeys(mentions.ANY_BRAND_PATH.findall(text)):
            place = self._job.places.get(path) if self._verbatim else None
            remedy = f"That file is exported as {place.path}." if place else "Reword that mention."
            self._job.lose(
                source, "windsurf_path", f"It mentions {path}, which breaks once that folder is deleted. {remedy}"
            )

    def _applied(self, place: Place, text: str, edits: Iterable[Edit]) -> str:
        """Of two edits that overlap, the one that starts first wins, or else the one given first."""
        result: list[str] = []
        made, position, line = [], 0, 0
        for start, end, after in [] if self._verbatim else sorted(edits, key=lambda edit: edit.start):
            if start >= position and text[start:end] != after:
                if start == len(text):
                    after = closed(text).removeprefix(text) + after
                line += text.count("\n", position, start)
                made += _listed(line, text[start:end], after)
                result += text[position:start], after
                line, position = line + after.count("\n"), end
        repaired = "".join([*result, text[position:]])
        self._job.repairs += (Repair(place.path, repaired, *change) for change in made)
        self.report_paths(place.source, repaired)
        return repaired

    def _branded(self, place: Place, text: str, folder: str) -> Iterator[Edit]:
        for readings in mentions.branded(text):
            for start, end, path in readings:
                # A link that starts with `..` starts from its own file, which `_relative` sees to.
                bases = [folder] if path.startswith("..") else list(dict.fromkeys([folder, ""]))
                found = ((base, self._moves.new_path(joined(base, path), place.source)) for base in bases)
                base, new = next(((base, new) for base, new in found if new), ("", None))
                if new is None:
                    continue
                is_from_base = base and (place.source.name == "hooks" or new.startswith(f"{base}/"))
                new = posixpath.relpath(new, base) if is_from_base else self._job.spelled(new)
                if "%" in text[start:end]:
                    new = quote(new)
                elif "\\" in text[start:end]:
                    new = new.replace("/", "\\\\" if "\\\\" in text[start:end] else "\\")
                yield Edit(start, end, new)
                break

    def _relative(self, place: Place, text: str, old_path: str) -> Iterator[Edit]:
        old_folder, new_folder = posixpath.dirname(old_path), posixpath.dirname(place.path) or "."
        for (start, end, path), is_link in mentions.relative(text):
            old = joined(old_folder, path)
            new = self._moves.new_path(old, place.source) if not self._verbatim else None
            exists = os.path.exists if is_link else os.path.isfile  # A bare `../x` may be an example, or a `cd`.
            if new is None and not posixpath.isabs(old) and exists(self._job.on_disk(old)):
                if in_brand_folder(old) and not self._verbatim:
                    self._job.lose(place.source, "relative_link", f"Its {path} leads to {old}, which is not exported.")
                new = old
            if new is None or new == joined(new_folder, path):
                continue
            if is_link or path.startswith(".."):
                link = posixpath.relpath(self._job.on_disk(new).as_posix(), self._job.on_disk(new_folder).as_posix())
                link += "/" if path.endswith("/") else ""
                yield Edit(start, end, link.replace(" ", "%20") if is_link and text[start - 1] != "<" else link)
            elif not os.path.exists(self._job.on_disk(path)) and new != old:
                yield Edit(start, end, self._job.spelled(new))

    def _report_unrepaired(self, place: Place, text: str, links: list[Edit]) -> None:
        own = {file.path for file in place.source.support}
        written = dict.fromkeys(text[start:end] for start, end, _ in links)
        if broken := [link for link in written if posixpath.normpath(link) not in own]:
            message = f"From {place.path}, these links need a new path: {some_of(broken, 8)}."
            self._job.lose(place.source, "relative_link", message)
        patterns = (pattern for reader in place.readers for pattern in reader.acts_on_in_skills)
        if place.form in ("skill", "command") and any(re.search(pattern, text) for pattern in patterns):
            message = "It holds !`command` or $1, which the target runs or fills in when a skill starts. Check that."
            self._job.lose(place.source, "runs_command", message)


def _without_at(edit: Edit, text: str, prose: Prose) -> Edit:
    """To Cascade `@path` named a file. A target might load it at once."""
    if text[edit.start - 1 : edit.start] == "@" and prose.around(edit.start).context == "prose":
        return Edit(edit.start - 1, edit.end, f"`{edit.after}`")
    return edit


def _listed(line: int, before: str, after: str) -> list[tuple[int, str, str]]:
    """An edit as one repair for each line that it writes."""
    lines = [(line + number, before.strip(), part) for number, part in enumerate(after.split("\n")) if part]
    return lines or [(line, before.strip(), "")]

"""Where each file of Windsurf's folders goes, and which scripts and documents have to come along."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from windsurf_context.core.model import Source
from windsurf_context.export.job import CARRIED_SUFFIX, Job, privacy
from windsurf_context.windsurf.locations import BRANDS, CONTEXT_FOLDERS, without_brand


class Moves:
    def __init__(self, job: Job, twins: Mapping[str, str]) -> None:
        """`twins` maps each duplicate to the file that was imported in its place."""
        self._job = job
        self._files = {s.path: s for s in job.setup if s.name == "file" and not s.path.startswith(("..", "/"))}
        self._wanted: list[Source] = []
        self._new: dict[str, str] = {}
        self._personal: set[str] = set()
        self._brings: dict[str, list[Source]] = {}
        for old, place in job.places.items():
            moved = {old: place.path}
            if place.source.kind == "skill" and place.path.endswith("/SKILL.md"):
                folder, new_folder = posixpath.dirname(old), posixpath.dirname(place.path)
                for part in {p for file in place.source.support for p in _with_folders(file.path)} | {"."}:
                    moved[posixpath.normpath(f"{folder}/{part}")] = posixpath.normpath(f"{new_folder}/{part}")
            self._new |= moved
            self._personal.update(moved if privacy(place.source) else ())
        for source in self._files.values():
            self._add_carried(source)
        self._new |= {twin: self._new[kept] for twin, kept in twins.items() if kept in self._new}
        self._in_either_brand = {without_brand(old): old for old in self._new}

    def _add_carried(self, source: Source) -> None:
        """The file, and those of its folders that hold nothing but such files."""
        inside = source.path.removeprefix(f"{source.directory}/").partition("/")[2]
        brand = source.path.removesuffix(f"/{inside}")
        folder = posixpath.join(source.directory, self._job.home + CARRIED_SUFFIX)
        is_mixed = inside.split("/")[0].lower() in CONTEXT_FOLDERS[BRANDS[0]]
        for part in [inside] if is_mixed else _with_folders(inside):
            self._new[f"{brand}/{part}"] = f"{folder}/{part}"
            self._brings.setdefault(f"{brand}/{part}", []).append(source)
        newer = self._files.get(posixpath.join(source.directory, BRANDS[0], inside), source)
        if newer.support != source.support:
            head, name = posixpath.split(inside)
            self._new[source.path] = posixpath.join(folder, head, f"windsurf-{name}")

    def new_path(self, old: str, mentioned_by: Source) -> str | None:
        """Asking for a script or a document makes it come along."""
        old = old if old in self._new else self._in_either_brand.get(without_brand(old), old)
        if old not in self._new or (old in self._personal and not privacy(mentioned_by)):
            return None
        self._wanted += self._brings.get(old, ())
        return self._new[old]

    def wanted(self) -> Iterator[tuple[Source, str]]:
        """Each file asked for since the last call, and those that it needs in turn, with its new path."""
        done = set()
        while self._wanted:
            source = self._wanted.pop(0)
            if source.path not in done:
                done.add(source.path)
                self._wanted += self._used_by(source)
                yield source, self._new[source.path]

    def _used_by(self, script: Source) -> Iterator[Source]:
        """A script finds its helpers in ways that cannot be parsed, but it names them."""
        if script.path.lower().endswith(".md"):
            return
        words = set(re.findall(r"[\w-]+", script.support[0].content.decode(errors="ignore")))
        folder = posixpath.dirname(script.path) + "/"
        for path, other in self._files.items():
            parts = PurePosixPath(path.removeprefix(folder)).parts
            names = parts[:1] if path.startswith(folder) else parts[-2:]
            if other.directory == script.directory and words.issuperset(PurePosixPath(name).stem for name in names):
                yield other


def _with_folders(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents[:-1])]

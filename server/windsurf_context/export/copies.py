"""Whether an exported text exists anywhere else. If not, no export may delete or overwrite it."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import get_args

from windsurf_context.clients import TARGETS
from windsurf_context.core import markers
from windsurf_context.core.header import ItemType
from windsurf_context.core.markers import NO_ORIGIN, Origin, Seal
from windsurf_context.core.model import Record, Source, digest

_MEMORY_HEADING = re.compile(rf"## (.*) \((?:{'|'.join(get_args(ItemType))})\)")


def version_of(record: Record) -> str:
    """Covers what the user wrote, and nothing that a target or a repair adds."""
    source = record.source
    return digest(record.text, source.description, source.globs)[:10]


def name_of(source: Source) -> str:
    """In a marker. The path of a global file would give away the user's home folder."""
    return source.path if source.scope == "workspace" else f"{source.scope}:{source.name}"


def origin_of(record: Record) -> Origin:
    if record.source.kind == "memory":
        return Origin("")  # They share one file, whose lines are looked up.
    return Origin(name_of(record.source), version_of(record))


def origin_of_file(setup: Source) -> Origin:
    return Origin(name_of(setup), markers.content_hash(setup.support[0].content))


class Copies:
    def __init__(self, on_disk: Iterable[str], every_version: Callable[[], list[Record]]) -> None:
        """`on_disk` are the sources whose file the store is up to date with. Any other proves nothing."""
        self._on_disk = set(on_disk)
        self._every_version = every_version

    def is_last(self, seal: Seal) -> bool:
        return not all(o.source in self._on_disk or self._is_stored(o) for o in seal.origins)

    def is_stored(self, seal: Seal) -> bool:
        return all(map(self._is_stored, seal.origins))

    def _is_stored(self, origin: Origin) -> bool:
        return origin.version in self._versions if origin.version else self._lines.issuperset(_lines(origin.text))

    @cached_property
    def _records(self) -> list[Record]:
        return self._every_version()

    @cached_property
    def _versions(self) -> set[str]:
        ours = (text.encode() for files in TARGETS.values() for text in files.manual_skill.values())
        support = (file.content for record in self._records for file in record.source.support)
        return {NO_ORIGIN.version, *map(version_of, self._records), *map(markers.content_hash, (*ours, *support))}

    @cached_property
    def _lines(self) -> set[str]:
        items = (item for record in self._records for item in record.items)
        return {line for item in items for line in _lines(f"{item.title}\n{item.text}")}


def _lines(text: str) -> list[str]:
    stripped = filter(None, map(str.strip, text.split("\n")))
    return [heading[1] if (heading := _MEMORY_HEADING.fullmatch(line)) else line for line in stripped]

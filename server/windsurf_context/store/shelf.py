"""The texts that one search may find. Nothing else in the store bears on its ranking."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection, Cursor
from typing import TYPE_CHECKING, Literal, NamedTuple

from windsurf_context.core.header import SHARED, ItemType, Scope
from windsurf_context.core.workspace import Workspace
from windsurf_context.store import headers
from windsurf_context.store.connection import revision
from windsurf_context.store.headers import Where, slots

if TYPE_CHECKING:
    from windsurf_context.store.vectors import Meanings

NOTHING = Where("0")
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75
_OCCURRENCES = """SELECT json_group_array(doc), json_group_array(doc) FILTER (WHERE col = 'title'),
                         json_group_array(doc) FILTER (WHERE col = 'labels')
                  FROM postings WHERE term BETWEEN ? AND ?"""
_KEPT = 4
_recent: dict[object, "Shelf"] = {}


class Reach(NamedTuple):
    """Conditions on the sources, `s`, and on the user's Memories, `m`."""

    sources: Where = NOTHING
    memories: Where = NOTHING

    def select(self, db: Connection, columns: str, condition: str = "1", *values: object) -> Cursor:
        """From the served items and Memories alike."""
        return db.execute(
            f"""SELECT {columns} FROM (
                    SELECT i.number, s.id AS source, i.id, scope, type, imported_at, title, text, description
                    FROM sources s CROSS JOIN items i ON i.source = s.id WHERE {self.sources.sql} AND NOT i.excluded
                    UNION ALL SELECT -m.number, -m.number, m.id, scope, type, imported_at, title, text, ''
                    FROM memories m CROSS JOIN revisions r ON r.number = m.current
                    WHERE {self.memories.sql} AND status = 'active'
                ) WHERE {condition}""",
            (*self.sources.values, *self.memories.values, *values),
        )


EVERYTHING = Reach(Where(headers.LIVE), Where("1"))


def visible(workspace: Workspace, shared: Sequence[Scope] = ()) -> Where:
    """The gate of the user's Memories."""
    owners = [*workspace.memory_owners, *([SHARED] if "global" in shared else [])]
    return Where(f"m.owner IN ({slots(owners)})", owners)


def reach(workspace: Workspace, shared: Sequence[Scope], kind: Literal["memory", "rule"] | None = None) -> Reach:
    if kind == "memory":
        return Reach(headers.memories_of(*workspace.memory_owners), visible(workspace, shared))
    sources = headers.visible(workspace, shared)
    return Reach(sources.also("s.kind != 'memory'")) if kind else Reach(sources, visible(workspace, shared))


class Entry(NamedTuple):
    number: int
    """Its row in the index."""
    source: int
    """Its source's row, or minus its Memory's number."""
    id: str
    type: ItemType
    date: str
    length: int


class Shelf:
    def __init__(self, db: Connection, within: Reach) -> None:
        self.reach = within
        found = within.select(db, "number, source, id, type, imported_at, length(title) + length(text)")
        self.entries = {row[0]: Entry._make(row) for row in found}
        self.meanings: Meanings | None = None
        mean = sum(entry.length for entry in self.entries.values()) / (len(self.entries) or 1) or 1
        self._damping = {
            number: _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * entry.length / mean)
            for number, entry in self.entries.items()
        }

    def newest(self) -> list[Entry]:
        return sorted(self.entries.values(), key=lambda entry: (entry.date, abs(entry.number)), reverse=True)

    def matches(self, db: Connection, terms: Iterable[str], *, prefixes: bool = False) -> Iterator[dict[int, float]]:
        """Each term's BM25 score in the entries that hold it. FTS5's own would count the whole store's texts."""
        damping = self._damping
        for term in terms:
            last = "\U0010ffff" if prefixes and len(term) >= 3 else ""
            # As arrays, since a row for each occurrence would take half as long again.
            anywhere, in_title, in_labels = map(json.loads, db.execute(_OCCURRENCES, (term, term + last)).fetchone())
            counts = Counter(anywhere + in_title * 3 + in_labels * 2)
            holders = counts.keys() & damping.keys()
            weight = self.rarity(len(holders)) * (_SATURATION + 1)
            yield {number: weight / (1 + damping[number] / counts[number]) for number in holders}

    def rarity(self, holders: int) -> float:
        return math.log(1 + (len(self.entries) - holders + 0.5) / (holders + 0.5))


def summed(matches: Iterable[dict[int, float]]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for match in matches:
        shared = {number: scores[number] + match[number] for number in scores.keys() & match.keys()}
        scores |= match
        scores |= shared
    return scores


def shelf_of(db: Connection, within: Reach) -> Shelf:
    """A server keeps its last few until the store changes. So `db` must hold no change that is not committed."""
    key = repr((revision(db), within))
    if (shelf := _recent.get(key)) is None:
        if len(_recent) >= _KEPT:
            _recent.clear()
        shelf = _recent[key] = Shelf(db, within)
    return shelf

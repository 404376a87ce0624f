"""A workspace's stored rules, kept between calls for as long as the store does not change."""

from collections.abc import Mapping

from windsurf_context.core.header import Header
from windsurf_context.service.results.recall import Rule
from windsurf_context.store import Database
from windsurf_context.store.connection import revision
from windsurf_context.store.headers import Where, load_headers, load_texts
from windsurf_context.windsurf.activation import servable

_MOST_KEPT = 8


class Rulebook:
    def __init__(self, headers: list[Header]) -> None:
        self.headers = headers
        self.usable = servable(headers)
        self._texts: dict[int, str] = {}

    def rules(self, db: Database, reasons: Mapping[int, str]) -> list[Rule]:
        """Those that `reasons` names by row id, whole and in order of priority."""
        self._texts.update(load_texts(db, [row for row in reasons if row not in self._texts]))
        return [
            {
                "path": header.path,
                "name": header.name,
                "kind": header.kind,
                "scope": header.scope,
                "trigger": header.trigger,
                "why": reasons[header.id],
                "text": self._texts[header.id],
            }
            for header in self.usable
            if header.id in reasons
        ]


_kept: dict[tuple[bytes, Where], Rulebook] = {}


def load_rulebook(db: Database, where: Where) -> Rulebook:
    """`where` is part of the key, so what one call was allowed to see never reaches another."""
    key = revision(db), where
    rulebook = _kept.get(key)
    if rulebook is None:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        rulebook = _kept[key] = Rulebook(load_headers(db, where))
    return rulebook

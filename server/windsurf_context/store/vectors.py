"""The served texts' vectors, kept under a hash of the model and the text."""

import hashlib
import json
import math
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from sqlite3 import Connection, Cursor
from typing import TYPE_CHECKING, NamedTuple

from windsurf_context.core.meaning.files import WEIGHTS
from windsurf_context.store.connection import reading, writing
from windsurf_context.store.shelf import EVERYTHING, Reach

if TYPE_CHECKING:
    from windsurf_context.core.meaning.model import Model

_BATCH = 64
_ON_THE_SPOT = 100
"""How many short texts a search embeds, in about a second. A long one counts as several."""


class Vector(NamedTuple):
    is_english: bool
    passages: bytes


def _passage(title: str, text: str, description: str) -> str:
    """What the model reads of a text."""
    return "\n".join(filter(None, ["" if title.rstrip("…") in text[:200] else title, description[:300], text]))


def _texts(db: Connection, within: Reach) -> dict[int, tuple[str, str]]:
    """Each entry's key and text, Memories and the newest first."""
    found = within.select(db, "number, title, text, description", "1 ORDER BY source > 0, imported_at DESC")
    texts = ((number, _passage(*parts)) for number, *parts in found)
    return {number: (hashlib.sha256((WEIGHTS.sha256 + text).encode()).hexdigest(), text) for number, text in texts}


def _embed(model: "Model", text: str) -> Vector:
    return Vector(model.is_english(text), model.embed(text))


class Meanings:
    """A shelf's vectors. Reading writes nothing, so a few missing ones are made only for this process."""

    def __init__(self, db: Connection, within: Reach, model: "Model", *, hurried: bool) -> None:
        from windsurf_context.core.meaning.model import Matrix

        texts = _texts(db, within)
        stored = {key: Vector(*vector) for key, *vector in _select(db, "key, is_english, passages", texts)}
        missing = {key: text for key, text in texts.values() if key not in stored}
        spare = 0 if hurried else _ON_THE_SPOT
        for key, text in missing.items():
            if spare <= 0:
                break
            stored[key] = _embed(model, text)
            spare -= min(len(text) // 300 + 1, 20)
        vectors = {number: stored[key] for number, (key, _) in texts.items() if key in stored}
        self.missing = len(texts) - len(vectors)
        self.understood = {number for number, vector in vectors.items() if vector.is_english}
        """The entries whose cosine can be trusted."""
        self._numbers = list(vectors)
        self._matrix = Matrix([vector.passages for vector in vectors.values()])

    def cosines(self, embedded: bytes) -> dict[int, float]:
        return dict(zip(self._numbers, self._matrix.cosines(embedded), strict=True))


def _select(db: Connection, columns: str, texts: Mapping[int, tuple[str, str]]) -> Cursor:
    keys = json.dumps([key for key, _ in texts.values()])
    return db.execute(f"SELECT {columns} FROM vectors WHERE key IN (SELECT value FROM json_each(?))", (keys,))


def catch_up(
    store: Path, within: Reach, model: "Model", progress: Callable[[str, int, int], None], seconds: float = math.inf
) -> int:
    """Embeds the texts that have no vector, and returns how many. It holds no lock while the model runs."""
    from concurrent.futures import ThreadPoolExecutor

    with reading(store) as db:
        texts = _texts(db, within)
        had = {key for (key,) in _select(db, "key", texts)}
    missing = list({key: text for key, text in texts.values() if key not in had}.items())
    deadline = time.monotonic() + seconds
    made: dict[str, Vector] = {}
    try:
        with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
            while len(made) < len(missing) and time.monotonic() < deadline:
                progress("Reading for meaning", len(made), len(missing))
                batch = dict(missing[len(made) : len(made) + _BATCH])
                made |= zip(batch, pool.map(lambda text: _embed(model, text), batch.values()), strict=True)
    finally:
        if made:  # Also after an interruption, so that the next run goes on from here.
            with writing(store, create=False) as db:
                # A text may have been erased in the meantime.
                served = {key for key, _ in _texts(db, within).values()}
                rows = [(key, *vector) for key, vector in made.items() if key in served]
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
    return len(made)


def sweep(db: Connection) -> None:
    """Deletes the vectors of the texts that are not served. One that is served again is embedded again."""
    keys = json.dumps([key for key, _ in _texts(db, EVERYTHING).values()])
    db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))", (keys,))

"""Ranked look-ups."""

from sqlite3 import Connection
from typing import Literal

from windsurf_context.core.model import Item, ItemType, Record
from windsurf_context.store import records
from windsurf_context.store.records import Where

Hit = tuple[int, str]
"""A source's row id and an item's id."""

_SCORED = "SELECT rowid AS number, bm25(words, 4.0, 3.0, 1.0) AS score FROM words WHERE words MATCH ?"


def ranked(db: Connection, expression: str, where: Where, limit: int, item_type: ItemType | None = None) -> list[Hit]:
    if not expression:
        return []
    if item_type:
        where = where.also("i.type = ?", item_type)
    # The allowed items come from indexes alone, so no row is read for a match that is out of scope or ranks low.
    # The plus keeps SQLite from running the match once for each of them.
    return db.execute(
        f"""SELECT source, id FROM (
                {_SCORED}
                AND +rowid IN (SELECT i.number FROM sources s CROSS JOIN items i ON i.source = s.id WHERE {where.sql})
                ORDER BY score, number LIMIT ?
            ) JOIN items USING (number) ORDER BY score, number""",
        (expression, *where.values, limit),
    ).fetchall()


def standing(db: Connection, where: Where, limit: int) -> list[Hit]:
    """What to offer when nothing is known of the task: preferences, which always hold, and then the newest."""
    return db.execute(
        f"""SELECT s.id, i.id FROM sources s JOIN items i ON i.source = s.id WHERE {where.sql} AND i.excluded = 0
            ORDER BY i.type != 'preference', i.number DESC LIMIT ?""",
        (*where.values, limit),
    ).fetchall()


def holders(db: Connection, where: Where, column: Literal["id", "fingerprint"], value: str) -> list[int]:
    """The row ids of the sources that hold such an item, with its text."""
    rows = db.execute(
        f"""SELECT s.id FROM items i CROSS JOIN sources s ON s.id = i.source
            WHERE i.{column} = ? AND i.text != '' AND {where.sql}""",
        (value, *where.values),
    )
    return [row_id for (row_id,) in rows]


def load_hits(db: Connection, hits: list[Hit]) -> list[tuple[Record, Item]]:
    found = records.load(db, records.among(row_id for row_id, _ in hits), with_support=False)
    return [(found[row], next(item for item in found[row].items if item.id == item_id)) for row, item_id in hits]

"""Ranked look-ups."""

from sqlite3 import Connection

from windsurf_context.core.model import Item, ItemType, Record
from windsurf_context.store import memories, records
from windsurf_context.store.records import Where

Hit = tuple[int, str]
"""A source's row id, or minus a Memory's number, and an item's id."""


def _served(where: Where) -> Where:
    mine = Where(f"m.owner IN ({records.slots(where.memory_owners)})", where.memory_owners)
    return Where(
        f"""SELECT i.number, s.id AS source, i.id, type, imported_at FROM sources s JOIN items i ON i.source = s.id
            WHERE {where.sql} AND NOT i.excluded
            UNION ALL SELECT -m.number, -m.number, m.id, type, imported_at
            FROM memories m JOIN revisions r ON r.number = m.current WHERE {mine.sql} AND status = 'active'""",
        (*where.values, *mine.values),
    )


def ranked(db: Connection, expression: str, where: Where, limit: int, item_type: ItemType | None = None) -> list[Hit]:
    if not expression:
        return []
    served = _served(where)
    return db.execute(
        f"""SELECT source, id FROM words CROSS JOIN ({served.sql}) ON number = words.rowid
            WHERE words MATCH ? AND type = coalesce(?, type)
            ORDER BY bm25(words, 4.0, 3.0, 1.0), abs(number) LIMIT ?""",
        (*served.values, expression, item_type, limit),
    ).fetchall()


def standing(db: Connection, where: Where, limit: int) -> list[Hit]:
    """What to offer when nothing is known of the task: preferences, which always hold, and then the newest."""
    served = _served(where)
    order = "type != 'preference', imported_at DESC, abs(number) DESC"
    return db.execute(
        f"SELECT source, id FROM ({served.sql}) ORDER BY {order} LIMIT ?", (*served.values, limit)
    ).fetchall()


def load_hits(db: Connection, hits: list[Hit]) -> list[tuple[Record, Item]]:
    found = records.load(db, records.among(row for row, _ in hits), with_support=False)
    found |= {-m.number: m.record for m in memories.load(db, memories.among([-row for row, _ in hits if row < 0]))}
    return [(found[row], next(item for item in found[row].items if item.id == item_id)) for row, item_id in hits]

"""What a search found, as records."""

from collections.abc import Sequence
from sqlite3 import Connection

from windsurf_context.core.model import Item, Record
from windsurf_context.store import headers, memories, records
from windsurf_context.store.shelf import Entry


def load(db: Connection, hits: Sequence[Entry]) -> list[tuple[Record, Item]]:
    found = records.load(db, headers.among(hit.source for hit in hits), with_support=False)
    owned = memories.load(db, memories.among([-hit.source for hit in hits if hit.source < 0]))
    found |= {-memory.number: memory.record for memory in owned}
    return [(found[hit.source], next(item for item in found[hit.source].items if item.id == hit.id)) for hit in hits]

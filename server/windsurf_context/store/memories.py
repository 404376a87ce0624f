"""The Memories that the user saved, edited or forgot, with every revision."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from sqlite3 import Connection, Row
from typing import Literal

from windsurf_context.core.header import SHARED
from windsurf_context.core.model import POSITIONAL, Item, Memory, Record, Source, Status
from windsurf_context.core.workspace import Workspace
from windsurf_context.store import headers, records, vectors, words
from windsurf_context.store.headers import Where
from windsurf_context.store.shelf import Reach
from windsurf_context.store.shelf import visible as visible

_COLUMNS = """m.number, m.id, m.owner, m.scope, m.path, m.record, m.identity, m.status,
              m.status != 'active' AS excluded, '' AS anchor, r.*"""
GLOBAL = Where("m.owner = ?", (SHARED,))


def among(numbers: Sequence[int]) -> Where:
    return Where("m.number IN (SELECT value FROM json_each(?))", (json.dumps(numbers),))


def load(db: Connection, where: Where) -> list[Memory]:
    """Newest first, whatever their status. Of an erased one only the hashes of its origin are left."""
    query = f"""SELECT {_COLUMNS},
                       (SELECT text FROM revisions WHERE memory = m.number AND fingerprint = substr(m.identity, 1, 16))
                       AS filed_text
                FROM memories m LEFT JOIN revisions r ON r.number = m.current
                WHERE {where.sql} ORDER BY m.current DESC"""
    with records.intact():
        return [
            Memory(row["number"], _source(row), records.item_of(row), row["status"], row["filed_text"] or "")
            for row in records.rows(db, query, where.values)
        ]


def named(db: Connection, where: Where, memory_id: str) -> list[Memory]:
    return load(db, where.also("m.id = ? AND m.status != 'erased'", memory_id))


def served(db: Connection, where: Where) -> list[Record]:
    return [memory.record for memory in load(db, where.also("m.status = 'active'"))]


def revisions(db: Connection, where: Where) -> list[Record]:
    """Every text that these Memories have had, newest first."""
    query = f"""SELECT {_COLUMNS} FROM memories m JOIN revisions r ON r.memory = m.number
                WHERE {where.sql} ORDER BY r.imported_at DESC, r.number DESC"""
    with records.intact():
        return [Record(_source(row), (records.item_of(row),)) for row in records.rows(db, query, where.values)]


def earlier_revisions(db: Connection, number: int) -> list[Record]:
    return revisions(db, among([number]).also("r.number != m.current"))


def _source(row: Row) -> Source:
    if row["text"] is None and row["status"] != "erased":
        raise ValueError("a Memory without its revision")
    return Source(
        **{name: row[name] for name in ("owner", "path", "scope", "record", "identity")},
        kind="memory",
        name=row["name"] or "",
        content_hash=row["fingerprint"] or "",
        tags=tuple(json.loads(row["tags"] or "[]")),
    )


def origins(db: Connection, workspace: Workspace) -> dict[tuple[str, str], str]:
    """The owner of each Memory that came from a file, by its path with its key, and with its text's identity."""
    mine, filed = visible(workspace), headers.memories_of(*workspace.memory_owners)
    found = db.execute(
        f"""SELECT path, record, identity, owner FROM memories m WHERE {mine.sql}
            UNION ALL SELECT path, record, identity, owner FROM sources s WHERE {filed.sql}""",
        (*mine.values, *filed.values),
    )
    return {(path, mark): owner for path, key, identity, owner in found for mark in (key.rstrip(POSITIONAL), identity)}


def claim(db: Connection, within: Reach, column: Literal["id", "fingerprint"], value: str) -> Memory | None:
    """Finds a Memory in order to change it. One that imports have held so far becomes the user's."""
    test = "m.id = ?" if column == "id" else "m.current IN (SELECT number FROM revisions WHERE fingerprint = ?)"
    if owned := load(db, within.memories.also("m.status != 'erased'").also(test, value)):
        return min(owned, key=lambda memory: memory.status != "active")
    record = filed(db, within, column, value)
    return take_over(db, record) if record else None


def filed(db: Connection, within: Reach, column: Literal["id", "fingerprint"], value: str) -> Record | None:
    """A Memory as an import stored it, which the user has not changed."""
    holds_it = f"s.id IN (SELECT source FROM items WHERE {column} = ? AND text != '')"
    return next(iter(records.load(db, within.sources.also(holds_it, value)).values()), None)


def _versions(record: Record) -> Where:
    source, (item,) = record.source, record.items
    key = None if source.is_positional else source.record
    return headers.every_version(source.owner).also(
        """s.kind = 'memory' AND (s.identity = ? OR (s.path, s.record) = (?, ?)
                                  OR s.id IN (SELECT source FROM items WHERE id = ?))""",
        source.identity, source.path, key, item.id,
    )  # fmt: skip


def earlier_texts(db: Connection, record: Record) -> list[Record]:
    """Of a filed Memory, oldest first."""
    versions = sorted(records.load(db, _versions(record)).items())
    return list({old.text: old for _, old in versions if old.text not in ("", record.text)}.values())


def take_over(db: Connection, record: Record) -> Memory:
    """Moves it out of the imports, with its earlier versions, so that no undo can bring one of them back."""
    earlier = earlier_texts(db, record)
    records.delete(db, _versions(record))
    return add(db, record.source, record.items[0], earlier)


def claim_from_history(db: Connection, workspace: Workspace, memory_id: str) -> Memory | None:
    """One that an import once stored, though it may since have left its file, or been excluded or undone."""
    holds_it = "s.kind = 'memory' AND s.id IN (SELECT source FROM items WHERE id = ? AND text != '')"
    for owner in workspace.memory_owners:
        if versions := records.load(db, headers.every_version(owner).also(holds_it, memory_id)):
            return take_over(db, versions[max(versions)])
    return None


def successor(db: Connection, number: int) -> str | None:
    """The id of the Memory that replaced it."""
    found: str | None = db.execute("SELECT replaced_by FROM memories WHERE number = ?", (number,)).fetchone()[0]
    return found


def changed_at(db: Connection, number: int) -> datetime:
    return datetime.fromisoformat(
        db.execute("SELECT changed_at FROM memories WHERE number = ?", (number,)).fetchone()[0]
    )


def predecessors(db: Connection, where: Where, memory_id: str) -> list[Memory]:
    """The Memories that it replaced, and those that they did, the last to be replaced first."""
    chain = """WITH RECURSIVE chain (id) AS
                   (SELECT ? UNION SELECT p.id FROM memories p JOIN chain ON p.replaced_by = chain.id)
               SELECT id FROM chain"""
    found = load(db, where.also(f"m.replaced_by IN ({chain}) AND m.status != 'erased'", memory_id))
    return sorted(found, key=lambda memory: changed_at(db, memory.number), reverse=True)


def add(db: Connection, source: Source, item: Item, earlier: Sequence[Record] = ()) -> Memory:
    number = register(db, source, item.id)
    for record in earlier:
        add_revision(db, number, record.source, record.items[0])
    return revise(db, number, source, item)


def register(db: Connection, source: Source, memory_id: str) -> int:
    """Returns the number of a new Memory that has no text yet."""
    origin = {name: getattr(source, name) for name in ("owner", "scope", "path", "record", "identity")}
    records.insert_rows(db, "memories", [origin | {"id": memory_id, "status": "active", "changed_at": records.now()}])
    return int(db.execute("SELECT last_insert_rowid()").fetchone()[0])


def add_revision(db: Connection, number: int, source: Source, item: Item) -> None:
    labels = {"memory": number, "name": source.name, "tags": json.dumps(source.tags)}
    records.insert_rows(db, "revisions", [records.item_columns(item) | labels])


def revise(db: Connection, number: int, source: Source, item: Item) -> Memory:
    """Adds a revision, and serves it."""
    add_revision(db, number, source, item)
    db.execute("UPDATE memories SET current = last_insert_rowid() WHERE number = ?", (number,))
    return set_status(db, number, "active")


def set_status(
    db: Connection, number: int, status: Status, replaced_by: str | None = None, at: datetime | None = None
) -> Memory:
    # The time is finer than a revision's, because a restore tells by it which of two stores changed a Memory last.
    db.execute(
        """UPDATE memories SET status = :status, changed_at = :at,
                  replaced_by = iif(:status = 'active', NULL, coalesce(:by, replaced_by)) WHERE number = :number""",
        {"status": status, "at": (at or datetime.now(UTC)).isoformat(), "by": replaced_by, "number": number},
    )
    db.execute("DELETE FROM words WHERE rowid = ?", (-number,))
    (memory,) = load(db, among([number]))
    if status == "active":
        words.index(db, [records.indexed(-number, memory.source, memory.item)])
    return memory


def erase(db: Connection, number: int) -> None:
    """The hashes of its origin stay, so that the next import does not bring it back."""
    # Its file may have named another workspace before, whose undo would bring it back.
    elsewhere = """s.replaced_by IS NOT NULL AND s.path = (SELECT path FROM memories WHERE number = ?1) AND s.id IN (
                       SELECT source FROM items JOIN revisions USING (fingerprint) WHERE memory = ?1)"""
    records.delete(db, Where(elsewhere, (number,)))
    db.execute("DELETE FROM revisions WHERE memory = ?", (number,))
    set_status(db, number, "erased")
    vectors.sweep(db)
    # A deleted entry stays in the index's segments until they are written anew.
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")

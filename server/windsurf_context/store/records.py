"""Records to rows and back."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Any, NamedTuple

from windsurf_context.core.model import (
    SHARED,
    Header,
    Item,
    Notice,
    Record,
    Scope,
    Source,
    SupportFile,
    join_pieces,
    split_globs,
)
from windsurf_context.core.workspace import Workspace
from windsurf_context.store.words import indexable

LIVE = "s.replaced_by IS NULL"
_SOURCE_COLUMNS = (
    'owner, path, kind, scope, name, content_hash, identity, record, "trigger", declared_trigger, globs, description, '
    "directory, chars, stamp, details, state, excluded, pinned"
)
_ITEM_COLUMNS = (
    "id, first_line, last_line, type, confidence, reason, anchor, fingerprint, corrected, excluded, imported_at, "
    "title, text"
)


class Where(NamedTuple):
    """A condition on the sources, which a query calls `s`."""

    sql: str
    values: Sequence[object] = ()

    def also(self, sql: str, *values: object) -> "Where":
        return Where(f"({self.sql}) AND ({sql})", (*self.values, *values))


def visible(workspace: Workspace, shared: Sequence[Scope] = ()) -> Where:
    """A workspace's live sources, and those of the shared scopes that were asked for. This is the store's gate."""
    memories = memories_of(*workspace.memory_owners)
    rules = f"(s.owner = ? AND s.kind != 'memory') OR (s.owner = ? AND s.scope IN ({_slots(shared)}))"
    return Where(f"{LIVE} AND ({rules} OR ({memories.sql}))", (workspace.owner, SHARED, *shared, *memories.values))


def memories_of(*owners: str) -> Where:
    return Where(f"{LIVE} AND s.owner IN ({_slots(owners)}) AND s.kind = 'memory'", owners)


def among(ids: Iterable[int]) -> Where:
    return Where("s.id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),))


def _slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def load_headers(db: Connection, where: Where) -> list[Header]:
    rows = db.execute(
        f"""SELECT id, path, kind, scope, name, "trigger", globs, description, directory, state, stamp, content_hash,
                   identity, EXISTS (SELECT 1 FROM items WHERE source = s.id AND excluded = 0)
            FROM sources s WHERE {where.sql} AND kind IN ('rule', 'agents', 'legacy', 'workflow', 'skill')""",
        where.values,
    )
    return list(map(Header._make, rows))


def memory_keys(db: Connection, owners: Sequence[str]) -> dict[tuple[str, str], str]:
    """The owner of each Memory, by its path and record."""
    where = memories_of(*owners)
    rows = db.execute(f"SELECT path, record, owner FROM sources s WHERE {where.sql}", where.values)
    return {(path, record): owner for path, record, owner in rows}


def load_texts(db: Connection, ids: Iterable[int]) -> dict[int, str]:
    """Each source's body, less its excluded items."""
    pieces = defaultdict(list)
    for source, first, last, text in db.execute(
        """SELECT source, first_line, last_line, text FROM items
           WHERE source IN (SELECT value FROM json_each(?)) AND text != '' ORDER BY source, number""",
        (json.dumps(list(ids)),),
    ):
        pieces[source].append(((first, last), text))
    return {source: join_pieces(parts) for source, parts in pieces.items()}


def load(db: Connection, where: Where, *, with_support: bool = True) -> dict[int, Record]:
    """Records by row id."""
    chosen = f"source IN (SELECT s.id FROM sources s WHERE {where.sql})"
    items = defaultdict(list)
    for source, *row in db.execute(
        f"SELECT source, {_ITEM_COLUMNS} FROM items WHERE {chosen} ORDER BY number", where.values
    ):
        items[source].append(_item(row))
    support = defaultdict(list)
    if with_support:
        query = f"SELECT source, path, content, executable FROM support_files WHERE {chosen} ORDER BY rowid"
        for source, path, content, executable in db.execute(query, where.values):
            support[source].append(SupportFile(path, content, bool(executable)))
    rows = db.execute(f"SELECT id, {_SOURCE_COLUMNS} FROM sources s WHERE {where.sql} ORDER BY path, id", where.values)
    return {row_id: _record(row, items[row_id], support[row_id]) for row_id, *row in rows}


def _item(row: list[Any]) -> Item:
    item_id, first, last, kind, confidence, reason, anchor, fingerprint, corrected, excluded, time, title, text = row
    flags = bool(corrected), bool(excluded)
    return Item(title, text, (first, last), kind, confidence, reason, anchor, fingerprint, item_id, *flags, time)


def _record(row: list[Any], items: list[Item], support: list[SupportFile]) -> Record:
    owner, path, kind, scope, name, content_hash, identity, record, trigger, declared, *rest = row
    globs, description, directory, chars, stamp, details_json, state, excluded, pinned = rest
    details = json.loads(details_json)
    source = Source(
        owner=owner,
        path=path,
        kind=kind,
        scope=scope,
        name=name,
        content_hash=content_hash,
        identity=identity,
        record=record,
        trigger=trigger,
        declared_trigger=declared,
        globs=split_globs(globs),
        description=description,
        directory=directory,
        tags=tuple(details["tags"]),
        extra=details["extra"],
        support=tuple(support),
        chars=chars,
        stamp=stamp,
        warnings=tuple(Notice(*warning) for warning in details["warnings"]),
    )
    return Record(source, tuple(items), state, bool(excluded), bool(pinned))


def insert(db: Connection, records: Iterable[tuple[Record, int | None]]) -> None:
    """Adds each record as a live row, with the import that made it."""
    row_id, number = db.execute(
        "SELECT (SELECT coalesce(max(id), 0) FROM sources), (SELECT coalesce(max(number), 0) FROM items)"
    ).fetchone()
    time = now()
    sources, items, words, support = [], [], [], []
    for record, created_by in records:
        s = record.source
        row_id += 1
        details = json.dumps({"tags": s.tags, "extra": s.extra, "warnings": s.warnings})
        sources.append((
            row_id, created_by, s.owner, s.path, s.kind, s.scope, s.name, s.content_hash, s.identity, s.record,
            s.trigger, s.declared_trigger, "\n".join(s.globs), s.description, s.directory, s.chars, s.stamp, details,
            record.state, record.excluded, record.pinned,
        ))  # fmt: skip
        support += [(row_id, file.path, file.executable, file.content) for file in s.support]
        labels = indexable(" ".join([*s.tags, s.description[:1000], "" if s.kind == "memory" else s.name]))
        for i in record.items:
            number += 1
            items.append((
                number, row_id, i.id, *i.lines, i.type, i.confidence, i.reason, i.anchor, i.fingerprint, i.corrected,
                i.excluded, i.imported_at or time, i.title, i.text,
            ))  # fmt: skip
            if not i.excluded:
                words.append((number, indexable(i.title), labels, indexable(i.text)))
    for table, rows in (
        (f"sources (id, created_by, {_SOURCE_COLUMNS})", sources),
        (f"items (number, source, {_ITEM_COLUMNS})", items),
        ("words (rowid, title, labels, text)", words),
        ("support_files (source, path, executable, content)", support),
    ):
        if rows:
            db.executemany(f"INSERT INTO {table} VALUES ({_slots(rows[0])})", rows)


def delete(db: Connection, where: Where) -> None:
    db.execute(f"DELETE FROM sources AS s WHERE {where.sql}", where.values)

"""Which sources are in reach, and as much of them as serving needs. The hook loads this, so it imports little."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from windsurf_context.core.header import SHARED, Header, Scope, join_pieces
from windsurf_context.core.settings import Settings
from windsurf_context.core.workspace import Known, Workspace

LIVE = "s.replaced_by IS NULL"


class Where(NamedTuple):
    """A condition on the sources, which a query calls `s`."""

    sql: str
    values: Sequence[object] = ()

    def also(self, sql: str, *values: object) -> "Where":
        return Where(f"({self.sql}) AND ({sql})", (*self.values, *values))


def visible(workspace: Workspace, shared: Sequence[Scope] = ()) -> Where:
    """A workspace's live sources, and those of the shared scopes that were asked for. This is the store's gate."""
    memories = memories_of(*workspace.memory_owners)
    rules = f"(s.owner = ? AND s.kind != 'memory') OR (s.owner = ? AND s.scope IN ({slots(shared)}))"
    return Where(
        f"{LIVE} AND ({rules} OR ({memories.sql}))",
        (workspace.owner, SHARED, *shared, *memories.values),
    )


def memories_of(*owners: str) -> Where:
    return Where(f"{LIVE} AND s.owner IN ({slots(owners)}) AND s.kind = 'memory'", owners)


def every_version(owner: str) -> Where:
    """Live and earlier versions alike."""
    return Where("s.owner = ?", (owner,))


def among(ids: Iterable[int]) -> Where:
    return Where("s.id IN (SELECT value FROM json_each(?))", (json.dumps(list(ids)),))


def slots(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def load_headers(db: Connection, where: Where) -> list[Header]:
    rows = db.execute(
        f"""SELECT id, path, kind, scope, name, "trigger", globs, description, directory, state, stamp, content_hash,
                   identity, EXISTS (SELECT 1 FROM items WHERE source = s.id AND excluded = 0)
            FROM sources s WHERE {where.sql} AND kind IN ('rule', 'agents', 'legacy', 'workflow', 'skill')""",
        where.values,
    )
    return list(map(Header._make, rows))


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


def known(db: Connection, settings: Settings) -> Known:
    # Stepping from owner to owner in the index costs the same however many rows each has.
    query = f"""WITH RECURSIVE
                    saved (owner) AS (SELECT '' UNION ALL
                        SELECT (SELECT min(owner) FROM memories WHERE owner > saved.owner) FROM saved
                        WHERE owner IS NOT NULL),
                    filed (owner) AS (SELECT '' UNION ALL
                        SELECT (SELECT min(owner) FROM sources WHERE owner > filed.owner) FROM filed
                        WHERE owner IS NOT NULL)
                SELECT owner, 0 FROM saved
                UNION ALL SELECT owner, EXISTS (
                    SELECT 1 FROM sources s WHERE s.owner = filed.owner AND {LIVE} AND kind != 'memory'
                ) FROM filed
                UNION ALL SELECT DISTINCT workspace, 1 FROM imports WHERE NOT undone"""
    return Known({owner: bool(imported) for owner, imported in db.execute(query) if owner}, settings)

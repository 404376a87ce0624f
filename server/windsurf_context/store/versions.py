"""The earlier versions of each source, and the bound on them."""

from sqlite3 import Connection

from windsurf_context.core.header import SHARED, Scope
from windsurf_context.core.model import Record
from windsurf_context.core.workspace import Workspace
from windsurf_context.store import headers, records
from windsurf_context.store.headers import LIVE, Where, slots

KEPT_VERSIONS = 20


def trim(db: Connection, touched: Where) -> None:
    """Drops a file's versions beyond the newest, but never one that undo needs, or that is the last with some part."""
    crowded = db.execute(
        f"""SELECT owner, path, record FROM sources s
            WHERE NOT {LIVE}
            AND (owner, path, record) IN (SELECT owner, path, record FROM sources s WHERE {touched.sql})
            GROUP BY 1, 2, 3 HAVING count(*) > {KEPT_VERSIONS}""",
        touched.values,
    )
    for key in crowded.fetchall():
        same_file = Where("(s.owner, s.path, s.record) = (?, ?, ?)", key)
        # What an undo set aside was not written over by its author, so it is no earlier version of anything.
        spare = records.lineages(db, same_file.also("replaced_by > 0 AND replaced_by NOT IN (SELECT id FROM imports)"))
        newer: set[str] = set()
        for age, (row, record) in enumerate(sorted(records.load(db, same_file).items(), reverse=True)):
            parts = {item.id for item in record.kept} | {file.path for file in record.source.support}
            if age > KEPT_VERSIONS and row in spare and parts <= newer:
                records.delete(db, headers.among([row]))
            newer |= parts


def of_rules(db: Connection, workspace: Workspace, shared: tuple[Scope, ...]) -> list[tuple[Record, bool]]:
    """Every version of a workspace's files, newest first, and whether it is the one in use."""
    owners = [workspace.owner, *workspace.memory_owners]
    where = Where(
        f"s.owner IN ({slots(owners)}) OR (s.owner = ? AND s.scope IN ({slots(shared)}))", (*owners, SHARED, *shared)
    )
    live = records.lineages(db, where.also(LIVE))
    return [(record, row in live) for row, record in sorted(records.load(db, where).items(), reverse=True)]

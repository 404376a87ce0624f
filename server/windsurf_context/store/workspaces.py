"""The workspaces in the store."""

from sqlite3 import Connection
from typing import NamedTuple

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import SHARED, Scope
from windsurf_context.core.settings import Settings
from windsurf_context.core.workspace import Known
from windsurf_context.store import records
from windsurf_context.store.records import LIVE


class Holdings(NamedTuple):
    items: int = 0
    memories: int = 0
    imported_at: str | None = None


def holdings(db: Connection) -> dict[str, Holdings]:
    imported = dict(
        db.execute("SELECT workspace, max(imported_at) FROM imports WHERE NOT undone GROUP BY 1").fetchall()
    )
    rows = db.execute(
        f"""SELECT owner, sum(kind != 'memory' AND NOT i.excluded), sum(kind = 'memory' AND NOT i.excluded)
            FROM sources s JOIN items i ON i.source = s.id WHERE {LIVE} AND owner != ? GROUP BY owner""",
        (SHARED,),
    )
    found = {workspace: Holdings(imported_at=time) for workspace, time in imported.items()}
    return found | {owner: Holdings(items, memories, imported.get(owner)) for owner, items, memories in rows}


def known(db: Connection, settings: Settings) -> Known:
    query = f"""SELECT owner, max(kind != 'memory') FROM sources s WHERE {LIVE} AND owner != ? GROUP BY owner
                UNION ALL SELECT DISTINCT workspace, 1 FROM imports WHERE NOT undone"""
    return Known({owner: bool(imported) for owner, imported in db.execute(query, (SHARED,))}, settings)


def has_sources(db: Connection, *owners: str) -> bool:
    return any(
        db.execute(f"SELECT 1 FROM sources s WHERE owner = ? AND {LIVE}", (owner,)).fetchone() for owner in owners
    )


def shared_scopes(db: Connection) -> list[Scope]:
    query = f"SELECT DISTINCT scope FROM sources s WHERE owner = ? AND {LIVE} ORDER BY scope"
    return [scope for (scope,) in db.execute(query, (SHARED,))]


def was_ever_imported(db: Connection, workspace: str) -> bool:
    return db.execute("SELECT 1 FROM imports WHERE workspace = ?", (workspace,)).fetchone() is not None


def paths_ever_held(db: Connection, workspace: str) -> set[str]:
    """As far back as the undo history goes, and Memories apart."""
    return {
        path for (path,) in db.execute("SELECT path FROM sources WHERE owner = ? AND kind != 'memory'", (workspace,))
    }


def move(db: Connection, old: str, new: str) -> None:
    """Re-points a workspace. Where both hold the same file, the new folder's stays, unless the old has choices."""
    if not has_sources(db, old):
        raise ContextError(f"The store holds nothing for {old}.", Do("workspaces", after="to see what it holds"))
    if has_sources(db, new) or was_ever_imported(db, new):
        # Two histories cannot be merged into one that undoes rightly.
        records.delete(
            db, records.Where("replaced_by IN (SELECT id FROM imports WHERE workspace IN (?, ?))", (old, new))
        )
        records.delete(db, records.Where("replaced_by IS NOT NULL AND owner IN (?, ?)", (old, new)))
        db.execute("UPDATE imports SET undone = 1 WHERE workspace IN (?, ?)", (old, new))
        db.execute("UPDATE sources SET created_by = NULL WHERE owner IN (?, ?)", (old, new))
        in_both = "owner = ? AND (path, record) IN (SELECT path, record FROM sources WHERE owner = ?)"
        chosen = "EXISTS (SELECT 1 FROM items WHERE source = s.id AND (excluded OR corrected))"
        records.delete(db, records.Where(in_both, (old, new)).also(f"NOT (pinned OR {chosen})"))
        records.delete(db, records.Where(in_both, (new, old)).also("NOT pinned"))
        records.delete(db, records.Where(in_both, (old, new)).also("NOT pinned"))
        # What still collides was edited on both sides, and both versions are kept.
        db.execute(f"UPDATE sources SET record = record || id WHERE {in_both}", (old, new))
    db.execute("UPDATE sources SET owner = ? WHERE owner = ?", (new, old))
    db.execute("UPDATE imports SET workspace = ? WHERE workspace = ?", (new, old))

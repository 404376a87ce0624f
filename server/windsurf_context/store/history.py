"""Applies a plan as one import, and takes an import back."""

from collections.abc import Callable
from sqlite3 import Connection
from typing import NamedTuple

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.model import Change, Plan, Record, Step
from windsurf_context.plan.difference import action_for, applies_differently
from windsurf_context.store import records
from windsurf_context.store.records import Where, among

UNDO_DEPTH = 20
"""How many of a workspace's imports can be undone."""


class Undone(NamedTuple):
    import_id: int
    steps: list[Step]
    dropped_paths: list[str]
    """The sources of which nothing is left in the store."""


def apply(db: Connection, workspace: str, plan: Plan, stored: dict[int, Record]) -> int | None:
    """`stored` is what the plan was made from. Returns the import's id, or None if there is nothing to undo."""
    import_id = None
    if plan.has_changes:
        query = "INSERT INTO imports (workspace, imported_at) VALUES (?, ?)"
        import_id = db.execute(query, (workspace, records.now())).lastrowid
    row_ids = {record.source.key: row_id for row_id, record in stored.items()}
    replaced, refreshed = [], []
    new_rows: list[tuple[Record, int | None]] = []
    for change in plan.changes:
        row_id = row_ids[change.before.source.key] if change.before else None
        if change.undoable or (import_id and _file_changed(change)):
            replaced += [row_id] if row_id else []
            new_rows += [(change.after, import_id)] if change.after else []
        elif row_id and change.after and change.after != change.before:
            # Only bookkeeping differs, so the row stays part of the import that made it.
            refreshed.append(row_id)
            (created_by,) = db.execute("SELECT created_by FROM sources WHERE id = ?", (row_id,)).fetchone()
            new_rows.append((change.after, created_by))
    db.executemany("UPDATE sources SET replaced_by = ? WHERE id = ?", [(import_id, row_id) for row_id in replaced])
    records.delete(db, among(refreshed))
    records.insert(db, new_rows)

    too_old = f"SELECT id FROM imports WHERE workspace = ? ORDER BY id DESC LIMIT -1 OFFSET {UNDO_DEPTH}"
    records.delete(db, Where(f"replaced_by IN ({too_old})", (workspace,)))
    db.execute(f"DELETE FROM imports WHERE id IN ({too_old})", (workspace,))
    return import_id


def _file_changed(change: Change) -> bool:
    before, after = change.before, change.after
    return before is not None and after is not None and before.source.content_hash != after.source.content_hash


def undo(
    db: Connection, workspace: str, import_id: int | None, require_allowed: Callable[[list[Record]], None]
) -> Undone:
    import_id = _undoable(db, workspace, import_id)
    made = records.load(db, Where("created_by = ?", (import_id,)))
    replaced = records.load(db, Where("replaced_by = ?", (import_id,)))
    require_allowed([*made.values(), *replaced.values()])
    (later,) = db.execute(
        """SELECT max(later) FROM (
               SELECT replaced_by AS later FROM sources WHERE created_by = :id
               UNION ALL
               SELECT new.created_by FROM sources new WHERE new.created_by > :id AND (owner, path, record) IN
                   (SELECT owner, path, record FROM sources WHERE replaced_by = :id))""",
        {"id": import_id},
    ).fetchone()
    if later is not None:
        owner = db.execute("SELECT workspace FROM imports WHERE id = ?", (later,)).fetchone()
        where = f", in {owner[0]}," if owner and owner[0] != workspace else ""
        raise ContextError(
            f"Import {import_id} cannot be undone, because the later import {later}{where} changed the same items. "
            f"Undo import {later} first. Nothing was changed."
        )

    # A Memory that the user has edited or forgotten since keeps their version.
    the_users = set(db.execute("SELECT owner, i.id FROM sources s JOIN items i ON i.source = s.id WHERE pinned"))
    places = set(db.execute("SELECT owner, path, record FROM sources WHERE pinned"))
    restored = {
        row: old
        for row, old in replaced.items()
        if (old.source.owner, old.items[0].id) not in the_users and old.source.key not in places
    }
    records.delete(db, among([*made, *(replaced.keys() - restored.keys())]))
    db.execute("UPDATE sources SET replaced_by = NULL WHERE replaced_by = ?", (import_id,))
    db.execute("UPDATE imports SET undone = 1 WHERE id = ?", (import_id,))
    surviving = {item.id for record in restored.values() for item in record.items}
    dropped = (record for record in made.values() if record.kept and surviving.isdisjoint(i.id for i in record.items))
    steps = _steps(list(made.values()), list(restored.values()))
    return Undone(import_id, steps, list(dict.fromkeys(record.source.path for record in dropped)))


def _undoable(db: Connection, workspace: str, wanted: int | None) -> int:
    undone = dict(db.execute("SELECT id, undone FROM imports WHERE workspace = ?", (workspace,)).fetchall())
    standing = [number for number, is_undone in undone.items() if not is_undone]
    if wanted is None:
        if not standing:
            raise ContextError(f"{workspace} has no import to undo. Nothing was changed.")
        return int(max(standing))
    if wanted not in undone:
        raise ContextError(
            f"{workspace} has no import {wanted} among its last {UNDO_DEPTH}.",
            Do("again", without=("import_id",), after="to undo its latest"),
        )
    if undone[wanted]:
        raise ContextError(f"Import {wanted} was already undone. Import again to bring its items back.")
    return wanted


def _steps(removed: list[Record], restored: list[Record]) -> list[Step]:
    current = {item.id: (record.source, item) for record in removed for item in record.kept}
    steps = []
    for record in restored:
        for item in record.kept:
            source, old = current.pop(item.id, (record.source, None))
            steps.append(Step(action_for(item, old, reapplied=applies_differently(source, record.source)), item, old))
    return steps + [Step("remove", item, item) for _, item in current.values()]

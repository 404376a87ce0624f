"""Merges what imports stored: each file's versions, and the user's choices about it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from sqlite3 import Connection

from windsurf_context.core.model import SAVED, Record
from windsurf_context.plan.difference import with_choices_of
from windsurf_context.store import headers, memories, records
from windsurf_context.store.headers import LIVE, Where
from windsurf_context.store.history import CLOSED
from windsurf_context.store.merging.owned import Gain, erased_ids

_EARLIER = {"replaced_by": 0}


def copy_files(
    db: Connection, other: Connection, owner: str, theirs: Where, import_ids: Mapping[int | None, int]
) -> Counter[Gain]:
    """For an owner that has no files here."""
    lineages = records.lineages(other, theirs)
    gains: Counter[Gain] = Counter()
    copies = []
    for row, record in _incoming(db, other, owner, theirs).items():
        lineage = {name: import_ids.get(import_id) for name, import_id in lineages[row].items()}
        is_live = lineages[row]["replaced_by"] is None
        copies.append((record, lineage if is_live or lineage["replaced_by"] else lineage | _EARLIER))
        gains[_as_new(record) if is_live else "earlier"] += 1
    records.insert(db, copies)
    return gains


def merge_files(db: Connection, other: Connection, owner: str, theirs: Where) -> Counter[Gain]:
    """Every version that is not held yet is kept, so that merging it again does nothing."""
    mine = headers.every_version(owner)
    here = records.load(db, mine)
    served = {here[row].source.key: row for row in records.lineages(db, mine.also(LIVE))}
    served_texts = {_place(here[row]) for row in served.values()}
    held = defaultdict(list)
    for record in here.values():
        held[record.source.key].append(record)
    live_there = records.lineages(other, theirs.also(LIVE))
    incoming = _incoming(db, other, owner, theirs)
    seen_there = set(map(_version, incoming.values()))

    gains: Counter[Gain] = Counter()
    new_rows: list[tuple[Record, Mapping[str, int | None]]] = []
    replaced = []
    for row, record in incoming.items():
        key = record.source.key
        rival = here[served[key]] if key in served else None
        equals = [old for old in held[key] if _covers(old, record)]
        if row not in live_there or _date(record) in map(_date, equals):
            winner = None
        elif rival:
            winner = _in_place_of(rival, record, is_later=_version(rival) in seen_there)
        else:  # It may have been pruned here since, or renamed.
            is_new = all(_date(old) < _date(record) for old in held[key]) and _place(record) not in served_texts
            winner = record if is_new else None
        if winner is None and equals:
            continue
        new_rows += [(record, _EARLIER)] if winner is not record else []
        new_rows += [(winner, {})] if winner else []
        replaced += [served[key]] if winner and rival else []
        gains["earlier" if winner is None else "updated" if rival else _as_new(record)] += 1
    if replaced:
        db.executemany("UPDATE sources SET replaced_by = 0 WHERE id = ?", [(row,) for row in replaced])
        # As when two workspaces are merged, two histories cannot become one that undoes rightly.
        db.execute("UPDATE imports SET undone = ? WHERE workspace = ?", (CLOSED, owner))
    records.insert(db, new_rows)
    return gains


def _in_place_of(mine: Record, theirs: Record, *, is_later: bool) -> Record | None:
    """The newer text with the choices of both, unless theirs went on from mine. None if mine is all that."""
    if is_later:
        winner = theirs
    else:
        winner = with_choices_of(mine, theirs) if _date(theirs) > _date(mine) else with_choices_of(theirs, mine)
    return None if _covers(mine, winner) else winner


def _incoming(db: Connection, other: Connection, owner: str, theirs: Where) -> dict[int, Record]:
    """Oldest first, and less the Memories that the user has saved, edited, forgotten or erased here."""
    owned = memories.load(db, Where("m.owner = ?", (owner,)))
    origins = {memory.source.identity for memory in owned if memory.source.path != SAVED}
    also_there = {memory.item.id for memory in memories.load(other, theirs)}
    saved_here = {memory.item.fingerprint for memory in owned if memory.item.id not in also_there}
    found = dict(sorted(records.load(other, theirs).items()))
    filed = {row: record.items[0] for row, record in found.items() if record.source.kind == "memory" and record.items}
    taken = erased_ids(db) | {memory.item.id for memory in owned}
    taken |= {item.id for row, item in filed.items() if found[row].source.identity in origins}
    dropped = {row for row, item in filed.items() if item.id in taken or item.fingerprint in saved_here}
    return {row: record for row, record in found.items() if row not in dropped}


def _as_new(record: Record) -> Gain:
    return "memories" if record.source.kind == "memory" else "files"


def _content(record: Record) -> object:
    """What is served of it. Ids, lines and hashes can differ between machines."""
    source = record.source
    items = tuple((item.text, item.type if item.corrected else None) for item in record.kept)
    return items, record.state, source.trigger, source.globs, source.description, source.tags, source.support


def _choices(record: Record) -> set[object]:
    return {(choice.fingerprint, choice.excluded, choice.type) for choice in record.choices}


def _covers(record: Record, other: Record) -> bool:
    return _content(record) == _content(other) and _choices(record) >= _choices(other)


def _version(record: Record) -> object:
    return record.source.key, _date(record), _content(record)


def _place(record: Record) -> object:
    return record.source.directory, _content(record)


def _date(record: Record) -> str:
    return max((item.imported_at for item in record.items), default="")

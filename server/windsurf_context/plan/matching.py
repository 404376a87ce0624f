"""Finds today's sources and items again in the store, so that ids and choices survive edits and renames."""

import posixpath
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from windsurf_context.core.model import Item, Record
from windsurf_context.windsurf.locations import without_brand

T = TypeVar("T")
Moved = dict[tuple[str, str, str], Item]
"""By owner, scope and fingerprint."""
_COMMON = 20


def _pair(new: Sequence[T], old: Sequence[T], pairs: dict[int, int], key: Callable[[T], Hashable]) -> None:
    """Pairs, in order, what is still unpaired and has the same key."""
    if len(pairs) in (len(new), len(old)):
        return
    taken = set(pairs.values())
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for index, value in enumerate(old):
        if index not in taken:
            waiting[key(value)].append(index)
    for index, value in enumerate(new):
        if index not in pairs and (queue := waiting.get(key(value))):
            pairs[index] = queue.popleft()


def match_items(new: Sequence[Item], old: Sequence[Item]) -> dict[int, int]:
    """Maps the index of each new item to that of the old item that it continues."""
    pairs: dict[int, int] = {}
    _pair(new, old, pairs, lambda item: (item.anchor, item.fingerprint))
    _pair(new, old, pairs, lambda item: item.anchor)
    _pair(new, old, pairs, lambda item: item.fingerprint)
    _pair(new, old, pairs, lambda item: item.anchor.partition("/")[2])
    return pairs


def match_renamed(new: Sequence[Record], gone: Sequence[Record]) -> dict[int, int]:
    """Maps the index of each record at a new path to that of the vanished one that it continues."""
    pairs: dict[int, int] = {}
    _pair(new, gone, pairs, lambda record: (_family(record), record.source.content_hash))
    _pair(new, gone, pairs, lambda record: (_family(record), record.source.identity))
    _pair(new, gone, pairs, lambda record: (_family(record), _without_brand(record)))

    holders = defaultdict(list)
    taken = set(pairs.values())
    for index, record in enumerate(gone):
        if index not in taken:
            for fingerprint in {item.fingerprint for item in record.items}:
                holders[_family(record), fingerprint].append(index)
    for index, record in enumerate(new):
        if index in pairs:
            continue
        lists = (holders.get((_family(record), item.fingerprint), []) for item in record.items)
        shared = Counter(old for olds in lists if len(olds) <= _COMMON for old in olds if old not in taken)
        for old, _ in shared.most_common(1):
            if _continues(record, gone[old]):
                pairs[index] = old
                taken.add(old)
    return pairs


def _continues(new: Record, old: Record) -> bool:
    """One common section does not make a rename, and a wrong one would remove the old file's other items."""
    paired = len(match_items(new.items, old.items))
    same_folder = posixpath.dirname(new.source.path) == posixpath.dirname(old.source.path)
    return 2 * paired >= len(new.items) and (paired == len(old.items) or (same_folder and 2 * paired > len(old.items)))


def moved_choices(pairs: Iterable[tuple[Record | None, Record | None]]) -> Moved:
    """From pairs of today's and the stored record: the excluded or retyped sections that have left their file."""
    moved: Moved = {}
    for today, stored in pairs:
        if stored and not stored.pinned and (chosen := [i for i in stored.items if i.excluded or i.corrected]):
            staying = {item.fingerprint for item in today.items} if today else set()
            place = stored.source.owner, stored.source.scope
            moved |= {(*place, item.fingerprint): item for item in chosen if item.fingerprint not in staying}
    return moved


def _family(record: Record) -> Hashable:
    return record.source.owner, record.source.scope, record.source.kind == "memory"


def _without_brand(record: Record) -> Hashable:
    return without_brand(record.source.path), record.source.record

"""Cuts a result into pages that fit a client's limit, in both of its forms. Nothing is cut silently."""

import json
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from windsurf_context.core.errors import ContextError
from windsurf_context.present.markdown import SECTIONS, render

_ROOM = 22_500  # Leaves a margin under the 24,000 characters that a result may have.
_LONGEST_FIELD = 3_000
_KEPT_RESULTS = 4
_LONG_FIELDS = ("text", "diff")

Json = Mapping[str, Any]


def size(value: object) -> int:
    # Escaped JSON is the longest form that a client may measure, and it tracks tokens for Chinese too.
    return len(json.dumps(value, separators=(",", ":")))


class Pager:
    """Keeps the last few long results, so that their later pages are quick and belong to the same moment."""

    def __init__(self) -> None:
        self._results: OrderedDict[tuple[str, str], Json] = OrderedDict()
        self._lock = threading.Lock()

    def page(self, call: str, cursor: str | None, compute: Callable[[], Json]) -> Json:
        """`call` stands for the tool and its arguments, so a cursor is no way round a scope gate."""
        token, start = _parse(cursor)
        with self._lock:
            result = self._results.get((call, token))
        if result is None:
            result = compute()
            if cursor and _token(call, result) != token:
                raise ContextError("The result or the arguments changed since that page. Call again without `cursor`.")
        page, end = _cut(result, start)
        if end is not None:
            token = token or _token(call, result)
            page["next_cursor"] = f"{token}.{end[0]}.{end[1]}"
            more = f"There is more: repeat the call with `cursor` set to `{page['next_cursor']}`."
            need = "The counts and `plan_id` already cover every page." if "plan_id" in page else "Then:"
            page["next"] = f"{more} {need} {page['next']}"
            with self._lock:
                self._results[call, token] = result
                self._results.move_to_end((call, token))
                while len(self._results) > _KEPT_RESULTS:
                    self._results.popitem(last=False)
        return page


def _parse(cursor: str | None) -> tuple[str, tuple[int, int]]:
    if not cursor:
        return "", (0, 0)
    try:
        token, entry, part = cursor.split(".")
        return token, (abs(int(entry)), abs(int(part)))
    except ValueError:
        raise ContextError("That is not a cursor. Pass `next_cursor` as it came, or leave `cursor` out.") from None


def _entries(result: Json) -> list[tuple[str, Json]]:
    return [(key, entry) for key in SECTIONS for entry in result.get(key, ())]


def _token(call: str, result: Json) -> str:
    outline = (f"{e.get('id')}{e.get('path')}{e.get('action')}{len(e.get('text', ''))}" for _, e in _entries(result))
    return f"{zlib.crc32(ascii([call, result.get('plan_id'), *outline]).encode()):08x}"


def _cut(result: Json, start: tuple[int, int]) -> tuple[dict[str, Any], tuple[int, int] | None]:
    """One page, and where the next one starts."""
    page: dict[str, Any] = {
        key: [] if key in SECTIONS else value if key == "warning_kinds" else _bounded(value)
        for key, value in result.items()
    }
    room = _ROOM - size(page)
    placed: list[tuple[str, tuple[int, int]]] = []
    end = None
    for position, key, part in _parts_from(_entries(result), start, room):
        room -= size(part) + 1
        if room < 0 and placed:
            end = position
            break
        page[key].append(part)
        placed.append((key, position))
    while len(placed) > 1 and len(render(page)) > _ROOM:
        key, end = placed.pop()
        page[key].pop()
    return page, end


def _parts_from(
    entries: list[tuple[str, Json]], start: tuple[int, int], room: int
) -> Iterator[tuple[tuple[int, int], str, Json]]:
    for index in range(start[0], len(entries)):
        key, entry = entries[index]
        fits = _cost(json.dumps(entry, ensure_ascii=False)) <= room
        for number, part in enumerate([entry] if fits else _parts(entry, room)):
            if (index, number) >= start:
                yield (index, number), key, part


def _cost(text: str) -> int:
    """The most that a text can take in either form. Markdown may escape `<` and `](`, and lengthen a fence."""
    return size(text) + text.count("<") + text.count("](") + (2 * text.count("`") if "````" in text else 0)


def _parts(entry: Json, room: int) -> list[Json]:
    """An entry that is too long for a page, as several that share its fields and divide its text."""
    fields = {key: _bounded(value) for key, value in entry.items() if key not in _LONG_FIELDS}
    room = max(room - size(fields) - 500, 500)
    pieces = [(key, piece) for key in _LONG_FIELDS if key in entry for piece in _pieces(entry[key], room)]
    if len(pieces) <= 1:
        return [fields | dict(pieces)]
    blank = {"text": ""} if "text" in entry else {}
    return [
        fields | blank | {key: piece, "part": number, "continues": number < len(pieces)}
        for number, (key, piece) in enumerate(pieces, 1)
    ]


def _pieces(text: str, room: int) -> Iterator[str]:
    """Joined, the pieces are the text. Each ends with a line, unless one line is longer than a page."""
    start = 0
    while start < len(text):
        piece = text[start : start + room]
        while (cost := _cost(piece)) > room:
            piece = piece[: len(piece) * room // cost]
        if start + len(piece) < len(text):
            piece = piece[: piece.rfind("\n") + 1] or piece
        yield piece
        start += len(piece)


def _bounded(value: Any, room: int = _LONGEST_FIELD) -> Any:
    """Shortens a field that could fill a page by itself, and says so in it."""
    if size(value) <= room:
        return value
    if isinstance(value, str):
        kept = next(_pieces(value, room - 60))
        return f"{kept}… [{len(value) - len(kept):,} more characters not shown]"
    if isinstance(value, dict):
        return {key: _bounded(field, room) for key, field in value.items()}
    shown = [_bounded(field, 400) for field in value[:6]]
    if len(value) == len(shown):
        return shown
    note = f"[{len(value) - len(shown):,} more not shown]"
    if isinstance(value[0], str):
        return [*shown, note]
    # The note has the shape of the list's entries, to fit the schema.
    *keys, last = value[0]
    return [*shown, dict.fromkeys(keys, "more") | {last: note}]


def single(result: Json) -> Json:
    """A result that has no pages."""
    if size(result) <= _ROOM and len(render(result)) <= _ROOM:
        return result
    return {key: _bounded(value) for key, value in result.items()}

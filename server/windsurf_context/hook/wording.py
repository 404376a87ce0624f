"""The hook's words, and how much of them goes into one answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from windsurf_context.core.header import Header
from windsurf_context.core.settings import Scopes
from windsurf_context.core.wording import shortened, some_of

if TYPE_CHECKING:
    from windsurf_context.store.offering import Note

WHOLE = -1
_ROOM_FOR_NOTES = 1200
_LONGEST_DESCRIPTION = 1024

_RULES = "# This project's rules, from windsurf-context\n\nFollow them. The rest come by themselves when they apply.\n"
_MEMORIES = "# Memories of this project, from windsurf-context\n"
_OFFERS = "# More from windsurf-context, by name\n\nTo load one, {call}. Start a workflow only if the user asks.\n"
_CALL = 'call `get_context` with its name in `mentions` and `have: ["always_on"]`'


class Piece(NamedTuple):
    key: str
    name: str
    section: str
    heading: str
    text: str


def rule(key: str, header: Header, why: str, text: str) -> Piece:
    scope = "" if header.scope == "workspace" else f"{header.scope}, "
    name = header.path if header.kind == "agents" else header.name
    return Piece(key, name, _RULES, shortened(f"## {header.path} ({scope}{why})", 400), text)


def memory(note: "Note") -> Piece:
    facts = f"{'global, ' if note.scope == 'global' else ''}{note.date}, id {note.id}"
    return Piece(note.id, f"Memory {note.id}", _MEMORIES, f"## {shortened(note.title, 300)} ({facts})", note.text)


def offer(key: str, header: Header, text: str) -> Piece:
    description = shortened(header.description, _LONGEST_DESCRIPTION) or shortened(text.lstrip("#\n "), 100)
    return Piece(key, header.name, _OFFERS, "", f"- {shortened(header.name, 200)} ({header.kind}): {description}")


def _size(text: str) -> int:
    """As JavaScript counts, where an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def _cut(text: str, room: int) -> str:
    """The start of a text, to the end of a paragraph or else of a line."""
    start = text[:room]
    while (excess := _size(start) - room) > 0:
        start = start[: -(excess + 1) // 2]
    end = next((end for mark in ("\n\n", "\n", " ") if (end := start.rfind(mark, len(start) // 2)) > 0), len(start) - 1)
    return start[: end + 1]


def fitted(
    pieces: Sequence[Piece], given: dict[str, int], most: int, changed: Sequence[str], scopes: Scopes, *, is_last: bool
) -> str:
    """One answer, whose pieces are noted in `given`. The event's last answer names what is left."""
    call = _CALL + "".join(f" and `include_{scope}`" for scope in scopes.shared)
    lines: list[str] = []
    room = most - _ROOM_FOR_NOTES
    section = ""
    for piece in pieces:
        done = given.get(piece.key, 0)
        top = [piece.section.format(call=call)] if piece.section != section else []
        top += [f"{piece.heading}{', continued' if done else ''}\n"] if piece.heading else []
        text, section = piece.text[done:] + ("\n" if piece.heading else ""), piece.section
        room -= sum(_size(line) + 1 for line in top) + 1
        if _size(text) > room:
            if room > most // 4:  # Otherwise it is better left whole, for the next answer.
                start = _cut(text, room)
                given[piece.key] = done + len(start)
                lines += [*top, start, "(It does not end here.)\n"]
            break
        room -= _size(text)
        given[piece.key] = WHOLE
        lines += [*top, text]
    if is_last and (left := [shortened(piece.name, 40) for piece in pieces if given.get(piece.key) != WHOLE]):
        lines.append(
            f"\nwindsurf-context had no room here for: {some_of(left, 12)}. If one has not arrived whole, {call}. "
            "With no arguments it lists all that applies, and `search_context` finds a Memory."
        )
    if changed:
        lines.append(
            f"\nwindsurf-context serves what was imported, and these have changed since: "
            f"{shortened(some_of(changed), 150)}. Tell the user, who can run `windsurf-context import`."
        )
    return "\n".join(lines).strip()

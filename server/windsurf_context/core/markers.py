"""The marks that tell exported text from the user's own, with no help from the store."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from windsurf_context.core.model import digest

_UNSEALED = "0" * 16
_TOKEN = re.compile(r"windsurf-context:([a-z+]{1,60}):([0-9a-f]{16})")
_ORIGIN = re.compile(r" from (\S+)")
_BLOCK_START = re.compile(rf"^<!-- begin {_TOKEN.pattern} .*$", re.MULTILINE)
_BLOCK_END = "<!-- end windsurf-context -->"
_GENERATED = re.compile(rf"^<!-- generated {_TOKEN.pattern} ", re.MULTILINE)


class Seal(NamedTuple):
    groups: frozenset[str]
    """What had to be asked for to write this: the target, and any of `memories`, `global` and `enterprise`."""
    intact: bool
    sources: tuple[str, ...] = ()
    """The paths of the files that it was made from."""


def token(groups: Iterable[str]) -> str:
    """A place for the hash, to be filled by `sealed`."""
    return f"windsurf-context:{'+'.join(sorted(groups))}:{_UNSEALED}"


def _origin(sources: Iterable[str]) -> str:
    listed = ",".join(map(quote, sources))
    return f" from {listed}" if listed else ""


def comment(groups: Iterable[str], sources: Iterable[str]) -> str:
    return f"<!-- generated {token(groups)}{_origin(sources)} (once you edit this file, exports leave it alone) -->"


def text_hash(text: str, place: str = "") -> str:
    """`place` ties the hash to a path, so that the user's copy of an exported file is theirs."""
    # Git changes line ends in a teammate's clone, and editors add a last newline. Neither is an edit.
    return digest(place, text.replace("\r\n", "\n").strip())[:16]


def sealed(text: str, place: str = "") -> str:
    value = text_hash(text, place)
    return _TOKEN.sub(lambda found: found[0].replace(_UNSEALED, value), text)


def read_seal(text: str, place: str = "") -> Seal | None:
    found = _TOKEN.search(text)
    if found is None:
        return None
    unsealed = text.replace(found[0], found[0].replace(found[2], _UNSEALED))
    origin = _ORIGIN.match(text, found.end())
    sources = tuple(map(unquote, origin[1].split(","))) if origin else ()
    return Seal(frozenset(found[1].split("+")), text_hash(unsealed, place) == found[2], sources)


def is_generated(body: str) -> bool:
    return _GENERATED.match(body.lstrip()) is not None


def block(content: str, groups: Iterable[str], sources: Iterable[str]) -> str:
    """A managed block, for a file that is shared with the user."""
    content = content.replace(_BLOCK_END, _BLOCK_END.replace("end", "(end)"))
    start = f"<!-- begin {token(groups)}{_origin(sources)} (write your own text outside this block) -->"
    return sealed(f"{start}\n{content}\n{_BLOCK_END}")


def find_block(text: str) -> tuple[int, int] | None:
    """The managed block's span. If its end mark was deleted, that is its first line alone."""
    start = _BLOCK_START.search(text) if "windsurf-context:" in text else None
    if start is None:
        return None
    end = text.find(_BLOCK_END, start.end())
    return start.start(), (start.end() if end < 0 else end + len(_BLOCK_END))


def without_block(text: str) -> str:
    """The user's own text, on the lines where it stands."""
    span = find_block(text)
    if span is None:
        return text
    start, end = span
    if not text[end:].strip():
        return text[:start].removesuffix("\n")
    return text[:start] + "\n" * text.count("\n", start, end) + text[end:]

"""Our entries in a user's settings file, JSON with comments or TOML. Text goes in, and text comes out."""

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from windsurf_context.core.files import Refusal, with_plain_newlines
from windsurf_context.export.json_edits import JsonText, Path

Values = dict[str, Any]
_ABSENT: Any = object()
_BOM = "\ufeff"


class _TomlText:
    def __init__(self, text: str) -> None:
        self._before = text
        self._document = tomlkit.parse(text)

    def __str__(self) -> str:
        """To tomlkit a comment above the next table is part of this one, so those of a deleted table are put back."""
        old, new = self._before.split("\n"), tomlkit.dumps(self._document).split("\n")
        lines: list[str] = []
        for action, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            lines += new[new_start:new_end]
            if action != "equal":
                lines += (line for line in old[start:end] if line.lstrip().startswith("#"))
        text = "\n".join(lines).rstrip("\n")
        ending = self._before[len(self._before.rstrip("\n")) :] if self._before else "\n"
        return text + ending if text else ""

    def value(self) -> Any:
        return self._document.unwrap()

    def set(self, path: Path, value: object) -> None:
        container = self._container(path)
        if isinstance(container, list) and path[-1] == len(container):
            container.append(value)
        elif isinstance(value, dict) and isinstance(container, Table) and path[-1] not in container:
            # At the file's end, since tomlkit would put it between another table and the comment on that one.
            table = tomlkit.dumps(reduce(lambda inner, key: {str(key): inner}, reversed(path), value))
            self._document = tomlkit.parse(f"{tomlkit.dumps(self._document).rstrip()}\n\n{table}")
        else:
            container[path[-1]] = value

    def delete(self, path: Path) -> None:
        del self._container(path)[path[-1]]

    def _container(self, path: Path) -> Any:
        document: Any = self._document
        return reduce(getitem, path[:-1], document)


def _open(name: str, text: str) -> tuple[JsonText | _TomlText, Values]:
    kind = "TOML" if name.endswith(".toml") else "JSON"
    try:
        document = (_TomlText if kind == "TOML" else JsonText)(with_plain_newlines(text.removeprefix(_BOM)))
        values = document.value()
    except (ValueError, TOMLKitError, RecursionError) as error:
        why = f"{error.msg} at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else error
        raise Refusal("conflict", f"It is not valid {kind} ({why}). Correct it, and try again.") from None
    if not isinstance(values, dict):
        raise Refusal("conflict", "It does not hold a JSON object. Correct it, and try again.")
    return document, values


def parse(name: str, text: str) -> Values:
    """The file's name gives the format. An empty text holds no settings."""
    return _open(name, text)[1]


def rewritten(name: str, text: str, wanted: Values) -> str:
    """The text, with the fewest edits that make it hold `wanted`."""
    document, values = _open(name, text)
    if values == wanted:
        return text
    for path, value in _edits((), values, wanted):
        if value is _ABSENT:
            document.delete(path)
        else:
            document.set(path, value)
    result = str(document)
    if not _holds(name, result, wanted):
        raise Refusal("conflict", "It is laid out in a way that cannot be edited safely. Make the change by hand.")
    result = result.replace("\n", "\r\n") if "\r\n" in text else result
    return _BOM + result if text.startswith(_BOM) else result


def _holds(name: str, text: str, wanted: Values) -> bool:
    try:
        return parse(name, text) == wanted
    except Refusal:
        return False


def _edits(path: Path, old: Any, new: Any) -> Iterator[tuple[Path, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _edits((*path, key), old.get(key, _ABSENT), new.get(key, _ABSENT))
    elif isinstance(old, list) and isinstance(new, list):
        rest = list(old)
        for position, member in enumerate(new):
            while member in rest and rest[0] != member:
                yield (*path, position), _ABSENT
                del rest[0]
            yield from _edits((*path, position), rest.pop(0) if rest else _ABSENT, member)
        yield from (((*path, len(new)), _ABSENT) for _ in rest)
    elif old != new:
        yield path, new


def merged(name: str, text: str, ours: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> str:
    """Adds `ours`, and takes back what is only in `earlier`. Both have the shape of the whole file.

    Tables merge by key and lists by member. What the taking back leaves empty goes too.
    """
    wanted = _merged("", parse(name, text), dict(ours), dict(earlier or {}))
    return rewritten(name, text, {} if wanted is _ABSENT else wanted)


def _merged(place: str, theirs: Any, ours: Any, earlier: Any) -> Any:
    if theirs is _ABSENT:
        return ours
    result: Any
    if isinstance(theirs, dict) and (ours is _ABSENT or isinstance(ours, dict)):
        new, old = (side if isinstance(side, dict) else {} for side in (ours, earlier))
        members = (
            (key, _merged(f"{place}.{key}", *(side.get(key, _ABSENT) for side in (theirs, new, old))))
            for key in {**theirs, **new}
        )
        result = {key: value for key, value in members if value is not _ABSENT}
    elif isinstance(theirs, list) and (ours is _ABSENT or isinstance(ours, list)):
        added, taken = (side if isinstance(side, list) else [] for side in (ours, earlier))
        result = [member for member in theirs if member in added or member not in taken]
        result += (member for member in added if member not in theirs)
    elif theirs in (ours, earlier):
        return ours
    elif ours is _ABSENT:
        return theirs
    else:
        raise Refusal("conflict", f"Its `{place[1:]}` is set to something else. Change or remove that, and try again.")
    return _ABSENT if theirs and not result else result

"""What ignore files exclude, decided as git decides it: one name at a time, on the way down."""

import os
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from windsurf_context.core.files import Refusal, read_text

if TYPE_CHECKING:
    from pathspec import RegexPattern

_MOST_WILDCARDS = 3
_NAME_ALONE = re.compile(r"(?:/?(?:\*\*/)+|/(?=\*\*$))?([^/]+)")


class _Line(NamedTuple):
    number: int
    ignores: bool
    folders_only: bool
    pattern: "RegexPattern"

    def fits(self, text: str, is_folder: bool) -> bool:
        return (is_folder or not self.folders_only) and self.pattern.match_file(text) is not None

    def fits_whole(self, path: str, is_folder: bool) -> bool:
        """The library also matches what lies below a match, which git leaves to the lines that name it."""
        found = self.pattern.match_file(path) if is_folder or not self.folders_only else None
        return found is not None and found.match.end() == len(path) and not found.match[0].endswith("/")


class IgnoreRules:
    """The ignore files of one folder. A later file's lines come after an earlier one's."""

    def __init__(self, folder: str, names: Iterable[str]) -> None:
        from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

        self._offset = len(os.path.join(folder, ""))
        self._by_name: list[_Line] = []
        self._by_depth: dict[int | None, list[_Line]] = {}
        self._last_for_name: dict[tuple[str, bool], list[_Line]] = {}
        for number, line in enumerate(line for name in names for line in _lines(os.path.join(folder, name))):
            text = line.removeprefix("!").removesuffix("/")
            if name := _NAME_ALONE.fullmatch(text):
                lines, text = self._by_name, name[1]
            else:
                text = text.removeprefix("/")
                lines = self._by_depth.setdefault(None if "**" in text else text.count("/"), [])
                text += "/*" if text.endswith("/**") else ""
            # Git passes over a malformed line too, and says nothing.
            with suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
                pattern = GitIgnoreBasicPattern("/" + text)
                lines.append(_Line(number, not line.startswith("!"), line.endswith("/"), pattern))

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """What the last line that fits says. None if there is none."""
        relative = path[self._offset :].replace(os.sep, "/")
        name = relative.rpartition("/")[2]
        if (name, is_folder) not in self._last_for_name:
            self._last_for_name[name, is_folder] = [line for line in self._by_name if line.fits(name, is_folder)][-1:]
        by_path = (*self._by_depth.get(relative.count("/"), ()), *self._by_depth.get(None, ()))
        fitting = self._last_for_name[name, is_folder] + [ln for ln in by_path if ln.fits_whole(relative, is_folder)]
        return max(fitting).ignores if fitting else None


def is_ignored(rules: Sequence[IgnoreRules], path: str, *, is_folder: bool) -> bool:
    """`rules` are those of the folders above the path, outermost first. None of these may be ignored itself."""
    for nearest in reversed(rules):
        if (verdict := nearest.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _lines(path: str) -> list[str]:
    try:
        text = "" if os.path.islink(path) else read_text(path, "replace")
    except Refusal:
        return []
    lines = (line if line.endswith("\\ ") else line.rstrip(" ") for line in text.split("\n"))
    # A line with many wildcards can backtrack for minutes. Without it, a folder is merely entered.
    return [
        line
        for line in lines
        if line.strip("!/")
        and not line.startswith("#")
        and len(re.findall(r"\*+", line.removeprefix("**/").removesuffix("/**"))) <= _MOST_WILDCARDS
    ]

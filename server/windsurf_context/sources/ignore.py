"""The folders that ignore files exclude."""

import os
import re
from contextlib import suppress

from windsurf_context.core.files import Refusal, read_text

_MOST_WILDCARDS = 3


class IgnoreRules:
    """The ignore files of one folder, on top of those above it. Only folders are ever asked about."""

    def __init__(self, folder: str, names: list[str], parent: "IgnoreRules | None") -> None:
        from pathspec import GitIgnoreSpec

        self._parent = parent
        self._offset = len(os.path.join(folder, ""))
        lines = [line for name in names for line in _lines(os.path.join(folder, name))]
        patterns = []
        by_name: list[str] = []
        by_path: list[str] = []
        for line in lines:
            with suppress(ValueError, re.error):  # Git passes over a malformed line too.
                for pattern in GitIgnoreSpec.from_lines([line], backend="simple").patterns:
                    if pattern.regex is not None:
                        patterns.append(pattern)
                        source = re.sub(r"\(\?P<\w+>", "(?:", pattern.regex.pattern)
                        is_anchored = "/" in line.lstrip("!").removeprefix("**/").rstrip("/ ")
                        (by_path if is_anchored else by_name).append(source)
        self._spec = GitIgnoreSpec(patterns, backend="simple")
        # Few folders match any line, and names repeat. Ruling them out first halves the time of a large walk.
        self._by_name = re.compile("|".join(by_name) or "(?!)")
        self._by_path = re.compile("|".join(by_path) or "(?!)")
        self._name_matches: dict[str, bool] = {}

    def excludes(self, folder: str, name: str) -> bool:
        relative = folder[self._offset :].replace(os.sep, "/") + "/"
        if name not in self._name_matches:
            self._name_matches[name] = self._by_name.match(name + "/") is not None
        if self._name_matches[name] or self._by_path.match(relative):
            verdict = self._spec.check_file(relative).include
            if verdict is not None:
                return verdict
        return self._parent is not None and self._parent.excludes(folder, name)


def _lines(path: str) -> list[str]:
    try:
        text = "" if os.path.islink(path) else read_text(path)
    except Refusal:
        return []
    # A line with many wildcards can backtrack for minutes. Without it, a folder is merely entered.
    return [
        line
        for line in text.split("\n")
        if line.strip()
        and not line.startswith("#")
        and len(re.findall(r"\*+", line.removeprefix("**/").removesuffix("/**"))) <= _MOST_WILDCARDS
    ]

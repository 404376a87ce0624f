"""The terminal. Every value goes in as `Text`, so that none is read as markup."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.style import Style
from rich.table import Table
from rich.text import Text

from windsurf_context.core.wording import some_of

STYLES = {
    "add": "green",
    "create": "green",
    "update": "yellow",
    "remove": "red",
    "delete": "red",
    "conflict": "bold red",
    "missing": "magenta",
    "unchanged": "dim",
    "excluded": "dim",
}
_PIPED_WIDTH = 160

Row = Sequence[tuple[str, str]]
"""The pieces of a line, each with its style."""


class Display:
    def __init__(self, *, stderr: bool = False) -> None:
        is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
        self.console = Console(stderr=stderr, highlight=False, width=None if is_terminal else _PIPED_WIDTH)

    def say(self, message: str, style: str = "") -> None:
        self.console.print(Text(message, style), soft_wrap=not self.console.is_terminal)

    def rows(self, rows: Iterable[Row]) -> None:
        """Lines as they are. Laying out each of thousands as a `Text` would take longer than planning them."""
        pieces = [piece for row in rows for piece in (*row, ("\n", ""))]
        if self.console.is_terminal:
            segments = [Segment(text, Style.parse(style) if style else None) for text, style in pieces]
        else:
            segments = [Segment("".join([text for text, _ in pieces]))]
        self.console.print(Segments(segments), crop=False)

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
        """A column whose name ends in `*` may wrap; the others keep their width, and so do paths where they fit."""
        cells = [[cell if isinstance(cell, Text) else Text(cell) for cell in row] for row in rows]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=(0, 1))
        for index, column in enumerate(columns):
            fits = index == 0 and all(len(row[0]) <= self.console.width * 0.55 for row in cells)
            table.add_column(column.rstrip("*"), no_wrap=fits or not column.endswith("*"), overflow="fold")
        for row in cells:
            table.add_row(*row)
        if table.row_count:
            self.console.print(table)
            self.console.print()

    def indented(self, text: str | Text) -> None:
        self.console.print(Padding(text if isinstance(text, Text) else Text(text), (0, 0, 0, 4), expand=False))

    def diff(self, diff: str) -> None:
        lines = (Text(line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")) for line in diff.split("\n"))
        self.indented(Text("\n").join(lines))

    def notes(self, heading: str, entries: Iterable[Mapping[str, Any]], style: str) -> None:
        """Each message once, under the files that it is about."""
        paths: dict[str, list[str]] = {}
        for entry in entries:
            paths.setdefault(entry["message"], []).extend(filter(None, [entry.get("path")]))
        if not paths:
            return
        self.console.print(Text(heading, f"bold {style}"))
        for message, about in paths.items():
            line = Text.assemble((some_of(about, 8), "cyan"), "\n" if about else "", message)
            self.console.print(Padding(line, (0, 0, 0, 2), expand=False))
        self.console.print()

"""Results as tables for a person. Every value goes in as `Text`, so that none is read as markup."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from windsurf_context.cli.voice import TERMINAL
from windsurf_context.core.wording import shortened, some_of
from windsurf_context.service.results import ItemEntry
from windsurf_context.service.results.exporting import Exported
from windsurf_context.service.results.importing import Listing, Preview, SourceEntry, Workspaces
from windsurf_context.service.results.memories import Found

if TYPE_CHECKING:
    from windsurf_context.service.workspaces import Finding

_STYLES = {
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
_MOST_SOURCES_IN_BRIEF = 30
_PIPED_WIDTH = 160
_OVERSIZED = "Over Windsurf's size limits, and imported whole. `list` shows where it stopped reading."


class Display:
    def __init__(self, *, stderr: bool = False) -> None:
        is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
        self._console = Console(stderr=stderr, highlight=False, width=None if is_terminal else _PIPED_WIDTH)

    def say(self, message: str, style: str = "") -> None:
        self._console.print(Text(message, style), soft_wrap=not self._console.is_terminal)

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
        """A column whose name ends in `*` may wrap; the others keep their width, and so do paths where they fit."""
        cells = [[cell if isinstance(cell, Text) else Text(cell) for cell in row] for row in rows]
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=(0, 1))
        for index, column in enumerate(columns):
            fits = index == 0 and all(len(row[0]) <= self._console.width * 0.55 for row in cells)
            table.add_column(column.rstrip("*"), no_wrap=fits or not column.endswith("*"), overflow="fold")
        for row in cells:
            table.add_row(*row)
        if table.row_count:
            self._console.print(table)
            self._console.print()

    def _indented(self, text: str | Text) -> None:
        self._console.print(Padding(text if isinstance(text, Text) else Text(text), (0, 0, 0, 4), expand=False))

    def _diff(self, diff: str) -> None:
        lines = (Text(line, {"+": "green", "-": "red", "@": "dim"}.get(line[:1], "")) for line in diff.split("\n"))
        self._indented(Text("\n").join(lines))

    def _notes(self, heading: str, entries: Iterable[Mapping[str, Any]], style: str) -> None:
        """Each message once, under the files that it is about."""
        paths: dict[str, list[str]] = {}
        for entry in entries:
            paths.setdefault(entry["message"], []).extend(filter(None, [entry.get("path")]))
        if not paths:
            return
        self._console.print(Text(heading, f"bold {style}"))
        for message, about in paths.items():
            line = Text.assemble((some_of(about, 8), "cyan"), "\n" if about else "", message)
            self._console.print(Padding(line, (0, 0, 0, 2), expand=False))
        self._console.print()

    def _attention(self, result: Listing | Preview, warnings: Iterable[Mapping[str, Any]]) -> None:
        self._notes("Warnings", warnings, "yellow")
        self._notes("Skipped", result["skipped"], "yellow")
        withheld = (
            {"message": f"{e['message']} Needs {TERMINAL.argument(e['argument'])}."} for e in result["withheld"]
        )
        self._notes("Withheld", withheld, "blue")

    def listing(self, result: Listing) -> None:
        sources = result["sources"]
        self.table(
            ["Source*", "Kind", "Applies*", "Characters"],
            (
                [s["path"], _kind(s), s.get("why") or _applies(s), Text(f"{s['chars']:,}", justify="right")]
                for s in sources
            ),
        )
        for source in sources:
            if "text" in source:
                self._console.print(Text(source["path"], "bold cyan"))
                self._indented(source["text"] + "\n")
        self._attention(result, ({"path": s["path"], **warning} for s in sources for warning in s["warnings"]))

    def plan(self, result: Preview) -> None:
        if result["items"]:
            self._console.print(Text(f"  {'Action':<10}{'Id':<14}{'Type':<12}Title", "bold"))
        for path, items in groupby(result["items"], key=lambda item: item["path"]):
            for index, item in enumerate(items):
                if index == 0:
                    self._console.print(Text.assemble((path, "bold cyan"), f"  {_kind(item)}, {_applies(item)}"))
                self._planned_item(item)
        self._console.print()
        self._attention(result, result["warnings"])

    def _planned_item(self, item: ItemEntry) -> None:
        doubtful = item.get("doubtful", False)
        line = Text.assemble(
            (f"  {item['action']:<10}", _STYLES[item["action"]]),
            (f"{item['id']}  ", "dim"),
            (f"{item['type'] + ('?' if doubtful else ''):<12}", "yellow" if doubtful else ""),
            item["title"],
        )
        self._console.print(line, no_wrap=True, overflow="ellipsis")
        if "text" in item:
            first, last = item["lines"]
            self._indented(Text(f"lines {first}-{last}; {item['confidence']:.0%} sure: {item['reason']}", "dim"))
            if "diff" in item:
                self._diff(item["diff"] + "\n")
            else:
                self._indented(item["text"] + "\n")

    def plan_in_brief(self, result: Preview) -> None:
        """One row for each source that changes."""
        changing = (item for item in result["items"] if item["action"] not in ("unchanged", "excluded"))
        groups = [list(items) for _, items in groupby(changing, key=lambda item: item["path"])]
        rows: list[Sequence[str | Text]] = []
        for items in groups[:_MOST_SOURCES_IN_BRIEF]:
            actions = Counter(item["action"] for item in items)
            tally = Text(", ").join(Text(f"{action} {count}", _STYLES[action]) for action, count in actions.items())
            rows.append([items[0]["path"], _applies(items[0]), tally])
        if rest := groups[_MOST_SOURCES_IN_BRIEF:]:
            rows.append([Text(f"and {len(rest):,} more, which `preview` lists", "dim"), "", ""])
        self.table(["Source*", "Applies*", "Items"], rows)
        # These need no action, and there can be dozens.
        sizes = ("size_limit", "total_limit")
        oversized = dict.fromkeys(warning["path"] for warning in result["warnings"] if warning["code"] in sizes)
        others = (warning for warning in result["warnings"] if warning["code"] not in sizes)
        self._attention(result, [*others, *({"path": path, "message": _OVERSIZED} for path in oversized)])

    def found(self, result: Found) -> None:
        for item in result["items"]:
            where = item["path"] if item["kind"] == "memory" else f"{item['path']}:{item['lines'][0]}"
            self._console.print(
                Text.assemble((item["title"], "bold"), (f"  {item['type']}  {item['id']}  {where}", "dim"))
            )
            self._indented(shortened(item["text"], 300) + "\n")

    def exported(self, result: Exported) -> None:
        files = result["files"]
        rows: list[list[str | Text]] = [
            [Text(file["action"], _STYLES[file["action"]]), file["path"], file.get("source", "")] for file in files
        ]
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        shown = 3 if sum(widths) <= self._console.width else 2
        self.table(["Action", "File*", "From*"][:shown], (row[:shown] for row in rows))
        for file in files:
            if "diff" in file:
                self._console.print(Text(file["path"], "bold cyan"))
                self._diff(file["diff"] + "\n")
        for action, heading in (("delete", "Deletions"), ("conflict", "Conflicts")):
            self._notes(heading, (file for file in files if file["action"] == action and "message" in file), "red")
        self._notes("Losses", result["losses"], "yellow")

    def workspaces(self, result: Workspaces) -> None:
        self.table(
            ["Workspace*", "Imported", "Items", "Memories", "Folder"],
            (
                [
                    entry["path"],
                    (entry["imported_at"] or "")[:10] or ("yes" if entry["imported"] else "no"),
                    f"{entry['items']:,}",
                    f"{entry['memories']:,}",
                    "exists" if entry["exists"] else Text("gone", "red"),
                ]
                for entry in result["workspaces"]
            ),
        )

    def findings(self, findings: Sequence["Finding"]) -> None:
        for entry in (entry for entry in findings if entry.finding != "absent"):
            self._console.print(Text.assemble((f"{entry.topic:<16}", "bold"), (_from_home(entry.place), "cyan")))
            finding = Text(entry.finding, "" if entry.ok else "red")
            self._console.print(Padding(finding, (0, 0, 0, 16), expand=False))
        self._console.print(Text("\nLooked for, and absent", "bold"))
        for entry in (entry for entry in findings if entry.finding == "absent"):
            self._console.print(Text(f"{entry.topic:<16}{_from_home(entry.place)}", "dim"), soft_wrap=True)
        self._console.print()

    def markdown(self, text: str) -> None:
        from rich.markdown import Markdown

        self._console.print(Markdown(text, hyperlinks=False))


def _from_home(path: str) -> str:
    home = os.path.join(os.path.expanduser("~"), "")
    return os.path.join("~", path.removeprefix(home)) if path.startswith(home) else path


def _kind(entry: SourceEntry | ItemEntry) -> str:
    return entry["kind"] if entry["scope"] == "workspace" else f"{entry['scope']} {entry['kind']}"


def _applies(entry: SourceEntry | ItemEntry) -> str:
    when = {
        "always_on": "always on",
        "glob": shortened(", ".join(entry.get("globs", [])), 80) or "glob, but none given",
        "model_decision": "by description",
        "manual": "when mentioned",
        None: "when relevant",
    }[entry["trigger"]]
    directory = entry.get("directory", "")
    return f"{when}, under {directory}/" if directory and directory[:2] != ".." and entry["kind"] != "agents" else when

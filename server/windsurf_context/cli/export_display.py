"""An export for a person."""

from rich.text import Text

from windsurf_context.cli.display import STYLES, Display
from windsurf_context.service.results.exporting import Exported


def exported(display: Display, result: Exported) -> None:
    files = result["files"]
    rows: list[list[str | Text]] = [
        [Text(file["action"], STYLES[file["action"]]), file["path"], file.get("source", "")] for file in files
    ]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    shown = 3 if sum(widths) <= display.console.width else 2
    display.table(["Action", "File*", "From*"][:shown], (row[:shown] for row in rows))
    for file in files:
        if "diff" in file:
            display.console.print(Text(file["path"], "bold cyan"))
            display.diff(file["diff"] + "\n")
    for action, heading in (("delete", "Deletions"), ("conflict", "Conflicts")):
        display.notes(heading, (file for file in files if file["action"] == action and "message" in file), "red")
    display.notes("Losses", result["losses"], "yellow")

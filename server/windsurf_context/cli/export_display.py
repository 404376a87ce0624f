"""An export, a migration and a check for a person."""

import os
from collections.abc import Mapping
from itertools import groupby

from windsurf_context.cli.display import STYLES, Cell, Display, plain, tally
from windsurf_context.core.names import printable
from windsurf_context.core.wording import counted, shortened
from windsurf_context.service import Answer
from windsurf_context.service.results.exporting import Exported, FileEntry, Migrated

_MOST_REPAIRS_OF_A_FILE = 3


def exported(display: Display, result: Exported) -> None:
    files = result["files"]
    _files(display, files)
    _repairs(display, result, in_full=any("diff" in file for file in files))
    _hooks(display, result)
    for actions, heading in (
        (("delete",), "Deletions"),
        (("update", "unchanged"), "Notes"),
        (("conflict",), "Conflicts"),
    ):
        display.notes(heading, (file for file in files if file["action"] in actions and "message" in file), "red")
    display.notes("Losses", result["losses"], "yellow")
    display.notes("Leftovers", result["leftovers"], "yellow")


def _files(display: Display, files: list[FileEntry]) -> None:
    rows: list[list[Cell]] = [
        [[(file["action"], STYLES[file["action"]])], file["path"], file.get("source", "")] for file in files
    ]
    widths = [max(len(plain(cell)) for cell in column) + 2 for column in zip(*rows, strict=True)]
    shown = 3 if display.has_room_for(sum(widths)) else 2
    display.table(["Action", "File*", "From*"][:shown], (row[:shown] for row in rows))
    for file in files:
        if "diff" in file:
            display.say(file["path"], "bold cyan")
            display.diff(file["diff"])


def _repairs(display: Display, result: Exported, *, in_full: bool) -> None:
    changing = {file["path"] for file in result["files"] if file["action"] != "unchanged"}
    rows: list[list[str]] = []
    for path, group in groupby((r for r in result["repairs"] if r["path"] in changing), key=lambda r: r["path"]):
        repairs = list(group)
        shown = repairs if in_full else repairs[:_MOST_REPAIRS_OF_A_FILE]
        rows += (
            [f"{path}:{r['line']}", *(printable(shortened(r[k], 120)) for k in ("before", "after"))] for r in shown
        )
        if rest := len(repairs) - len(shown):
            rows.append(["", f"and {rest:,} more", "--detail full lists them"])
    display.table(["Repair*", "Was*", "Becomes*"], rows)


def _hooks(display: Display, result: Exported) -> None:
    display.table(["Hook", "Runs*"], ([hook["event"], hook["command"]] for hook in result["hooks"]))


def as_check(answer: Answer[Migrated]) -> Answer[Migrated]:
    result = answer.result
    behind = sum(file["action"] != "unchanged" for file in result["files"])
    if not behind:
        return Answer(
            {**result, "summary": f"Up to date: {counted(len(result['files']), 'file')}. Nothing was written."}
        )
    summary = f"Out of date or in conflict: {counted(behind, 'file')}. Nothing was written."
    advice = ["Run the same command without --check, and commit the result."]
    if any(file["action"] == "delete" for file in result["files"]):
        advice.append("Files whose source is gone need --prune for that. If you have left Windsurf, drop this check.")
    return Answer({**result, "summary": summary}, advice)


def drift(display: Display, result: Exported) -> None:
    _files(display, [file for file in result["files"] if file["action"] != "unchanged"])
    display.notes("Conflicts", (file for file in result["files"] if file["action"] == "conflict"), "red")


def overview(
    display: Display, folder: str, answers: Mapping[str, Answer[Migrated]], failures: Mapping[str, str]
) -> None:
    rows: dict[str, list[Cell]] = {path: [[(f"failed: {why}", "red")], "", "", ""] for path, why in failures.items()}
    for path, (result, _) in answers.items():
        files = tally((file["action"] for file in result["files"]), "{count:,} {action}")
        can_go = "yes" if result["safe_to_delete"] else "no" if result["written"] else ""
        rows[path] = [files, str(len(result["losses"])), str(len(result["leftovers"])), can_go]
        if result["hooks"] and not result["written"]:
            display.say(printable(os.path.relpath(path, folder)), "bold cyan")
            _hooks(display, result)
    columns = ["Repository*", "Files*", "Losses", "Leftovers", "Safe to delete"]
    display.table(columns, ([printable(os.path.relpath(path, folder)), *rows[path]] for path in sorted(rows)))

"""Results as Markdown, for a model or a start-up hook."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from windsurf_context.service.results import ItemEntry, PathWarning, Text
from windsurf_context.service.results.exporting import FileEntry
from windsurf_context.service.results.importing import SkippedEntry, SourceEntry, WithheldEntry, WorkspaceEntry
from windsurf_context.service.results.recall import Offer, Rule


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def fenced(text: str, language: str = "") -> str:
    ticks = _ticks(text, 3)
    return f"\n\n{ticks}{language}\n{text}\n{ticks}\n"


def inline(text: str) -> str:
    """Users' words on one line, where they cannot become a link, an image or a tag."""
    return re.sub(r"<(?=[A-Za-z/!])|(?<=\])\(", r"\\\g<0>", " ".join(text.split()))


def _part(entry: Text) -> str:
    if "part" not in entry:
        return ""
    return f" (part {entry['part']}, {'continued in the next entry' if entry.get('continues') else 'the last'})"


def _activation(entry: SourceEntry | ItemEntry) -> str:
    facts: list[str | None] = [
        entry["kind"],
        entry["scope"] if entry["scope"] != "workspace" else None,
        entry["trigger"],
    ]
    line = ", ".join(filter(None, facts))
    if globs := entry.get("globs"):
        line += ": " + code(", ".join(globs))
    if directory := entry.get("directory"):
        line += f", for {code(directory + '/')}"
    if description := entry.get("description"):
        line += f". {inline(description)}"
    return line


def _source(entry: SourceEntry) -> str:
    lines = [f"- {code(entry['path'])}{_part(entry)}, {entry['chars']:,} characters: {_activation(entry)}"]
    if entry["kind"] == "memory" and entry["name"]:
        lines[0] += f" “{inline(entry['name'])}”"
    if "why" in entry:
        lines.append(f"  - Applies: {inline(entry['why'])}")
    lines += (f"  - Warning ({warning['code']}): {inline(warning['message'])}" for warning in entry["warnings"])
    return "\n".join(lines) + (fenced(entry["text"]) if "text" in entry else "")


def item_origin(entry: ItemEntry) -> str:
    owner = f", of {code(entry['workspace'])}" if "workspace" in entry and "action" in entry else ""
    return f"\n**{code(entry['path'])}**{owner}: {_activation(entry)}"


def _item(entry: ItemEntry) -> str:
    action = f"{entry['action']}: " if "action" in entry else ""
    flags = "".join(f", {flag}" for flag in ("doubtful", "missing") if entry.get(flag))
    first, last = entry["lines"]
    line = (
        f"- {action}{inline(entry['title'])}{_part(entry)} ({entry['type']}{flags}, {entry['confidence']:.2f}: "
        f"{entry['reason']}; lines {first}-{last}; id `{entry['id']}`)"
    )
    if tags := entry.get("tags"):
        line += f" Tags: {inline(', '.join(tags))}"
    return (
        line
        + (fenced(entry["text"]) if "text" in entry else "")
        + (fenced(entry["diff"], "diff") if "diff" in entry else "")
    )


def rule(entry: Rule) -> str:
    scope = "" if entry["scope"] == "workspace" else f"{entry['scope']}, "
    return f"### {code(entry['path'])}{_part(entry)}\n\nApplies: {scope}{inline(entry['why'])}\n\n{entry['text']}\n"


def _memory(entry: ItemEntry) -> str:
    heading = f"### {inline(entry['title'])}{_part(entry)}"
    return f"{heading}\n\n*{entry['type']}, id {entry['id']}*\n\n{entry['text']}\n"


def _offer(entry: Offer) -> str:
    return f"- {code(entry['name'])} ({code(entry['path'])}): {inline(entry['description'])}"


def _withheld(entry: WithheldEntry) -> str:
    return f"- {inline(entry['message'])} Needs `{entry['argument']}`."


def _skipped(entry: SkippedEntry) -> str:
    return f"- {code(entry['path'])} ({entry['reason']}): {inline(entry['message'])}"


def _warning(entry: PathWarning) -> str:
    return f"- {code(entry['path'])} ({entry['code']}): {inline(entry['message'])}"


def _repair(entry: Mapping[str, Any]) -> str:
    after = code(entry["after"]) if entry["after"] else "nothing"
    return f"- {code(entry['path'])}, line {entry['line']}: {code(entry['before'])} became {after}"


def _file(entry: FileEntry) -> str:
    line = f"- {entry['action']}: {code(entry['path'])}{_part(entry)}"
    if "source" in entry:
        line += f", from {code(entry['source'])}"
    if "message" in entry:
        line += f". {inline(entry['message'])}"
    return line + (fenced(entry["diff"], "diff") if "diff" in entry else "")


def _workspace(entry: WorkspaceEntry) -> str:
    facts = [
        f"imported {entry['imported_at'] or ''}".strip() if entry["imported"] else "not imported",
        f"{entry['items']:,} items, {entry['memories']:,} Memories" if entry["items"] or entry["memories"] else "",
        "opened in Windsurf" if entry["opened_in_windsurf"] else "",
        "" if entry["exists"] else "no longer exists",
    ]
    return f"- {code(entry['path'])}: {', '.join(filter(None, facts))}"


SECTIONS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "withheld": ("Withheld", _withheld),
    "skipped": ("Skipped", _skipped),
    "warnings": ("Warnings", _warning),
    "losses": ("Losses", _warning),
    "leftovers": ("Leftovers", _skipped),
    "sources": ("Sources", _source),
    "items": ("Items", _item),
    "rules": ("Rules", rule),
    "memories": ("Memories", _memory),
    "available": ("Available by name", _offer),
    "files": ("Files", _file),
    "repairs": ("Repairs", _repair),
    "workspaces": ("Workspaces", _workspace),
}
"""The lists that a result can hold, in the order in which they are paged and shown."""


def render(result: Mapping[str, Any]) -> str:
    blocks = [inline(result["summary"])]
    if facts := [f"{key} `{result[key]}`" for key in ("plan_id", "import_id") if result.get(key)]:
        blocks.append(", ".join(facts))
    if "item" in result:
        blocks.append(_item(result["item"]))
        if "previous_text" in result:
            blocks.append("It said before:" + fenced(result["previous_text"]))
    else:
        blocks += (_section(key, result[key]) for key in SECTIONS if result.get(key))
    blocks.append(f"Next: {inline(result['next'])}")
    return "\n\n".join(block.rstrip("\n") for block in blocks)


def _section(key: str, entries: list[Any]) -> str:
    heading, show = SECTIONS[key]
    lines = [f"## {heading}\n"]
    origin = ""
    for entry in entries:
        if key == "items" and origin != (origin := item_origin(entry)):
            lines.append(origin if len(lines) > 1 else origin.lstrip())
        lines.append(show(entry))
    return "\n".join(lines)

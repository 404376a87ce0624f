"""Reads the model-labelled examples, and says which type each one has in each group."""

import re
from pathlib import Path
from typing import NamedTuple

from windsurf_context.items.classifier import Group

EXAMPLES = Path(__file__).parent / "examples"
HELD_OUT = Path(__file__).parent / "held_out"

# From an example's own type to its type in a group. A type that is missing has no clear answer there.
TYPE_IN_GROUP: dict[Group, dict[str, str]] = {
    "always_on": {"pattern": "pattern", "config": "config", "preference": "pattern"},
    "global": {"pattern": "pattern", "config": "config", "preference": "preference"},
    "on_demand": {"manual": "manual", "config": "manual", "pattern": "pattern", "decision": "decision"},
    "memory": {
        "manual": "manual",
        "config": "manual",
        "pattern": "pattern",
        "decision": "decision",
        "discovery": "discovery",
        "preference": "preference",
    },
}


class Example(NamedTuple):
    type: str
    text: str
    title: str = ""
    tags: tuple[str, ...] = ()


def read_sections(folder: Path) -> list[Example]:
    """`<type>.txt` holds rule sections, with a line of `%%` between them."""
    return [
        Example(path.stem, section)
        for path in sorted(folder.glob("*.txt"))
        for section in re.split(r"(?m)^%%\n", path.read_text("utf-8"))
    ]


def read_memories(folder: Path) -> list[Example]:
    """`<type>.txt` holds one Memory a line, as `title | tags | content`."""
    memories = []
    for path in sorted(folder.glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            title, tags, content = (part.strip() for part in line.split("|", 2))
            memories.append(Example(path.stem, content.replace("\\n", "\n"), title, tuple(tags.split())))
    return memories

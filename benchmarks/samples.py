"""Seeded workspaces to measure on."""

import json
import random
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

_TOPICS = """
    cache invoice migration schema router session token queue worker upload locale button payment webhook cursor index
    tenant report search export logging retry timeout fixture deploy release secret bucket mailer cart review catalogue
""".split()  # noqa: SIM905
# Word frequencies fall off as in real text, so a query's words are in thousands of items.
_WORDS = _TOPICS + [first + second for first in _TOPICS for second in _TOPICS]
_WEIGHTS = list(accumulate(1 / (rank + 3) for rank in range(len(_WORDS))))
_SENTENCES = (
    "Always validate the {} before you pass it to the {}.",
    "Never call the {} from a {} handler.",
    "Prefer a small {} to a shared {}.",
    "The {} lives beside the {} and is loaded at start.",
    "Run `make {}` after you change the {}.",
)


def _sentence(chance: random.Random) -> str:
    return chance.choice(_SENTENCES).format(*chance.choices(_WORDS, cum_weights=_WEIGHTS, k=2))


def write_rules(workspace: Path, count: int) -> None:
    """Rules of 0.8 KB, each with two sections, and the four triggers in turn."""
    chance = random.Random(1)
    folder = workspace / ".windsurf/rules"
    folder.mkdir(parents=True)
    for number in range(count):
        topic = chance.choice(_TOPICS)
        header = (
            "trigger: always_on",
            f"trigger: glob\nglobs: src/{topic}/{number}/**/*.ts",
            f"trigger: model_decision\ndescription: Use when you work on the {topic}",
            "trigger: manual",
        )[number % 4]
        text = f"---\n{header}\n---\n"
        for heading, size in ((f"# The {topic}, part {number}", 430), ("## Checks", 780)):
            text += f"\n{heading}\n\n"
            while len(text) < size:
                text += f"- {_sentence(chance)}\n"
        (folder / f"rule-{number}.md").write_text(text)


def write_memories(home: Path, workspace: Path, count: int) -> None:
    chance = random.Random(2)
    file = home / ".codeium/windsurf/memories/memories.jsonl"
    file.parent.mkdir(parents=True)
    for start in range(0, count, 1000):
        records = (
            {
                "Title": " ".join(chance.choices(_WORDS, cum_weights=_WEIGHTS, k=3)),
                "Content": " ".join([f"Note {number}.", *(_sentence(chance) for _ in range(4))]),
                "CorpusNames": [workspace.as_posix()],
            }
            for number in range(start, start + 1000)
        )
        file.with_stem(str(start)).write_text("\n".join(map(json.dumps, records)))


def write_repository(workspace: Path) -> None:
    """100,000 files in 5,000 folders. None is ignored, so pruning saves nothing."""
    write_rules(workspace, 20)
    (workspace / ".git").mkdir()
    (workspace / ".gitignore").write_text("node_modules/\n/dist\nbuild/\n*.log\n.env*\ncoverage/\ndocs/_site/\n")
    for number in range(5000):
        folder = workspace / f"packages/p{number // 100}/m{number // 10 % 10}/d{number % 10}"
        folder.mkdir(parents=True)
        for file in range(20):
            (folder / f"file{file}.ts").touch()


def _repeated(unit: str) -> Callable[[int], str]:
    return lambda size: unit * (size // len(unit))


SHAPES: dict[str, Callable[[int], str]] = {
    "one line": _repeated("word "),
    "nested quotes": lambda size: "# Top\n\n" + "> " * (size // 2 - 9) + "end",
    "nested lists": _repeated("".join(f"{'  ' * depth}- item\n" for depth in range(100))),
    "nested XML": lambda size: "<group>\n" * (size // 17) + "</group>\n" * (size // 17),
    "50,000 headings": lambda size: "".join(
        f"# Heading {n:05}\nKeep part {n:05} simple.\n\n" for n in range(size // 41)
    ),
}

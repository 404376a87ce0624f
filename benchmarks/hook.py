"""Measures the hook beside a Python process that only imports what it must: python benchmarks/hook.py [RULES...]

Each figure is the median time of a whole process. Every event is a conversation's first of its kind, so it has
something to give. Runs on Linux and macOS, without the embedding model.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import samples
from run import COMMAND, medians, timed

import windsurf_context

FLOOR = [sys.executable, "-c", "import json, sqlite3, pathlib, re"]
RUNS = 21
TARGETS = {"tool": 2, "prompt": 3}
"""Times the floor, with 200 rules and 50 Memories."""

_conversations = count()


def seconds_of(command: list[str], event: dict[str, object], expected: bytes) -> float:
    told = json.dumps({"session_id": next(_conversations), **event}).encode()

    def answer() -> None:
        output = subprocess.run(command, input=told, stdout=subprocess.PIPE, check=True).stdout
        assert expected in output, output

    return timed(answer)


def measure(folder: Path, rules: int, memories: int) -> dict[str, float]:
    workspace = folder / "project"
    os.environ.update(HOME=str(folder), WINDSURF_CONTEXT_DB=str(folder / "store.db"))
    os.environ.update(WINDSURF_CONTEXT_SYSTEM_DIR=str(folder / "system"))
    for name in ("WINDSURF_CONTEXT_HOME", "WINDSURF_CONTEXT_MODEL", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR"):
        os.environ.pop(name, None)
    samples.write_rules(workspace, rules)
    samples.write_memories(folder, workspace, memories)
    (workspace / ".windsurf/rules/react.md").write_text("---\ntrigger: glob\nglobs: **/*.{ts,tsx}\n---\nUse hooks.\n")
    subprocess.run([COMMAND, "import", "--yes"], cwd=workspace, stdout=subprocess.DEVNULL, check=True)

    def event(name: str, expected: bytes, **fields: object) -> partial[float]:
        told = {"hook_event_name": name, "cwd": str(workspace), **fields}
        return partial(seconds_of, [COMMAND, "hook", "claude-code"], told, expected)

    events = {
        "floor": partial(seconds_of, FLOOR, {}, b""),
        "tool": event("PreToolUse", b"Use hooks.", tool_name="Read", tool_input={"file_path": "src/cart/Cart.tsx"}),
        "prompt": event("UserPromptSubmit", b"rule-3.md", prompt="Make the invoice webhook retry, as @rule-3 says"),
        "start": event("SessionStart", b"rule-0.md", source="startup"),
    }
    return dict(zip(events, medians(RUNS, *events.values()), strict=True))


def main() -> None:
    compileall.compile_dir(Path(windsurf_context.__file__).parent, quiet=1)
    print("| rules | Memories | floor | tool event | prompt | start |\n|---|---|---|---|---|---|")
    holds = True
    for rules in map(int, sys.argv[1:] or (200, 2000, 10_000)):
        memories = 50 if rules == 200 else rules
        with tempfile.TemporaryDirectory() as folder:
            seconds = measure(Path(folder).resolve(), rules, memories)
        floor = seconds.pop("floor")
        cells = " | ".join(f"{each * 1000:.0f} ms, {each / floor:.1f}×" for each in seconds.values())
        print(f"| {rules:,} | {memories:,} | {floor * 1000:.0f} ms | {cells} |", flush=True)
        holds &= rules != 200 or all(seconds[name] <= most * floor for name, most in TARGETS.items())
    sys.exit(not holds)


if __name__ == "__main__":
    main()

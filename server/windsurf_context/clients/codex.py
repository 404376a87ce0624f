"""Codex, and other readers of AGENTS.md: a managed block for what is always on, and skills for the rest."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import Client, Event, Files, Hooks, Listener, Server

_AGENTS_MD = ("AGENTS.override.md", "AGENTS.md")
_AGENTS_MD_BYTES = 32 * 1024


def _user(name: str = "") -> str:
    return os.path.join(places.folder("CODEX_HOME", "~/.codex"), name)


def _handler(words: Sequence[str]) -> dict[str, object]:
    command = shells.any_windows_shell(words) if shells.WINDOWS else shells.posix(words)
    # Without the limit of 0 it cuts the middle out of an answer of over 2,500 tokens.
    return {"type": "command", "command": command, "timeout": dialect.SECONDS, "additionalContextLimit": 0}


def _event(told: Mapping[str, Any]) -> Event | None:
    event = dialect.event(told, reads=("Bash",), writes=("apply_patch",))
    if event is None or event.moment == "start" or event.moment == "prompt":
        return event
    text = told["tool_input"]["command"]
    if event.moment == "read":
        return event._replace(command=text)
    return event._replace(files=re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", text))


def _instructions(start: str, folder: str) -> list[str]:
    """One file a folder, from the repository's root down to the start, for as long as they fit whole."""
    files, room = places.existing([_user()], _AGENTS_MD)[:1], _AGENTS_MD_BYTES
    for step in reversed(places.way_up(start, ".git")):
        for file in places.existing([step], _AGENTS_MD)[:1]:
            room -= os.path.getsize(file)
            files += [file] if room >= 0 else []
    return files


def _skills(start: str) -> list[str]:
    return [os.path.join(step, ".agents/skills") for step in (os.path.expanduser("~"), *places.way_up(start, ".git"))]


CLIENT = Client(
    "codex",
    Files(
        "agents",
        "Start Codex, or another reader of AGENTS.md, in the workspace.",
        skills=".agents/skills",
        agents_md_bytes=_AGENTS_MD_BYTES,
        manual_skill={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
    ),
    Server(lambda: _user("config.toml"), "mcp_servers"),
    Hooks(
        lambda: _user("hooks.json"),
        (
            Listener("SessionStart"),
            Listener("SubagentStart"),
            Listener("UserPromptSubmit"),
            Listener("PreToolUse", "Bash|apply_patch"),
        ),
        _handler,
        _event,
        dialect.reply,
        most=dialect.UNCAPPED,
        instructions=_instructions,
        skills=_skills,
        approval="Codex skips new hooks until you trust them: start it, type /hooks, and approve each of ours.",
    ),
)

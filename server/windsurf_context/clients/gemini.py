"""Gemini CLI."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import Client, Event, Hooks, Listener, Server

_EVENTS = {"SessionStart": "SessionStart", "BeforeAgent": "UserPromptSubmit", "AfterTool": "PostToolUse"}


def _home() -> str:
    return places.folder("GEMINI_CLI_HOME", "~")


def _settings() -> str:
    return os.path.join(_home(), ".gemini", "settings.json")


def _handler(words: Sequence[str]) -> dict[str, object]:
    command = shells.powershell(words) if shells.WINDOWS else shells.posix(words)
    return {"name": "windsurf-context", "type": "command", "command": command, "timeout": dialect.SECONDS * 1000}


def _event(told: Mapping[str, Any]) -> Event | None:
    name = _EVENTS.get(told["hook_event_name"])
    event = dialect.event({**told, "hook_event_name": name}, reads=("read_file",), writes=("write_file", "replace"))
    if event is None:
        return None
    # The prompt comes with what the start's hooks said before it, and the files that it names after it.
    typed = event.prompt.partition("</hook_context>")[2] if event.prompt.startswith("<hook_context>") else event.prompt
    typed, _, files = typed.partition("--- Content from referenced files ---")
    # It has rewritten `@name` to a file's path, and only that file's label still has the name.
    names = re.findall(r"(?m)^Content from (@.+):$", files)
    attached = re.findall(r"@(\S+)", typed) if files else []
    # A resumed conversation lacks the prompts that hooks added to.
    return event._replace(history="lost", prompt=" ".join([typed, *names]), attached=attached)


def _file_names(start: str) -> list[str]:
    """`context.fileName`, from the project's settings or else the user's. They may have comments."""
    for path in places.existing([start, _home()], [".gemini/settings.json"]):
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            if found := re.search(r'(?m)^(?![ \t]*//).*"fileName"\s*:\s*(\[[^\]]*\]|"[^"]*")', file.read()):
                return [json.loads(name) for name in re.findall(r'"[^"]*"', found[1])]
    return ["GEMINI.md"]


def _instructions(start: str, folder: str) -> list[str]:
    below = [step for step in places.way_up(folder) if step.startswith(start + os.sep)]
    folders = [os.path.join(_home(), ".gemini"), *places.way_up(start, ".git"), *below]
    return places.existing(folders, _file_names(start))


def _skills(start: str) -> list[str]:
    return [os.path.join(home, name, "skills") for home in (start, _home()) for name in (".gemini", ".agents")]


CLIENT = Client(
    "gemini",
    server=Server(_settings),
    hooks=Hooks(
        _settings,
        (Listener("SessionStart"), Listener("BeforeAgent"), Listener("AfterTool", "^(read_file|write_file|replace)$")),
        _handler,
        _event,
        dialect.reply,
        most=dialect.UNCAPPED,
        instructions=_instructions,
        skills=_skills,
        follows_imports=True,
        approval="Gemini CLI starts servers only in folders that you trust. It asks when you first open one.",
    ),
)

"""Cursor: .mdc rules, which have all four activation modes."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import Applies, Client, Event, Files, Hooks, Listener, Rules, Server
from windsurf_context.clients.quoting import bare_or_quoted


def _header(rule: Applies) -> list[str]:
    keys = {
        "files": [f"globs: {','.join(map(_unquotable, rule.globs))}"],
        "described": [f"description: {bare_or_quoted(rule.description)}"],
    }
    return [*keys.get(rule.mode, []), f"alwaysApply: {str(rule.mode == 'always').lower()}"]


def _unquotable(glob: str) -> str:
    """Cursor takes quotes as part of a glob, so what would end a bare value goes in a character class."""
    return re.sub(r"""(?<= )#|^[#"']|:(?= |$)""", r"[\g<0>]", glob)


def _handler(words: Sequence[str]) -> dict[str, object]:
    command = shells.any_windows_shell(words) if shells.WINDOWS else shells.posix(words)
    return {"command": command, "timeout": dialect.SECONDS}


def _event(told: Mapping[str, Any]) -> Event | None:
    name = {"sessionStart": "SessionStart", "postToolUse": "PostToolUse"}.get(told["hook_event_name"])
    common = {"hook_event_name": name, "session_id": told["conversation_id"], "cwd": told["workspace_roots"][0]}
    return dialect.event({**told, **common}, reads=("Read",), writes=("Write",))


def _instructions(start: str, folder: str) -> list[str]:
    rules = places.files_under([os.path.join(start, ".cursor/rules")], ".mdc")
    return [*places.existing(places.way_up(folder, ".git"), ["AGENTS.md"]), *rules]


def _skills(start: str) -> list[str]:
    homes = (start, os.path.expanduser("~"))
    return [os.path.join(home, name, "skills") for home in homes for name in (".cursor", ".agents", ".claude")]


CLIENT = Client(
    "cursor",
    Files(
        "cursor",
        "Open the workspace in Cursor; its settings list the rules.",
        skills=".cursor/skills",
        rules=Rules(".cursor/rules", ".mdc", _header),
        bare_globs_float=True,
    ),
    Server(lambda: places.in_home(".cursor", "mcp.json")),
    Hooks(
        lambda: places.in_home(".cursor", "hooks.json"),
        # Its hook for a prompt cannot add context.
        (Listener("sessionStart"), Listener("postToolUse", "Read|Write")),
        _handler,
        _event,
        lambda _, text: {"additional_context": text},
        most=10_000,
        instructions=_instructions,
        skills=_skills,
        grouped=False,
        frame={"version": 1},
    ),
)

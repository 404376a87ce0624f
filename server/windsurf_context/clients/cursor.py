"""Cursor: .mdc rules, which have all four activation modes."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import (
    Applies,
    Client,
    Denials,
    Event,
    Files,
    Guards,
    Hooks,
    Listener,
    Rules,
    Server,
)
from windsurf_context.clients.quoting import bare_or_quoted


def _header(rule: Applies) -> list[str] | None:
    if rule.is_workflow:
        return None  # In a rule, its description would let the model choose it.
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


_EVENTS = {
    "pre_read_code": [Listener("beforeReadFile")],
    "post_read_code": [Listener("postToolUse", "Read")],
    "pre_write_code": [Listener("preToolUse", "Write")],
    "post_write_code": [Listener("afterFileEdit")],
    "pre_run_command": [Listener("beforeShellExecution")],
    "post_run_command": [Listener("afterShellExecution")],
    "pre_mcp_tool_use": [Listener("beforeMCPExecution")],
    "post_mcp_tool_use": [Listener("afterMCPExecution")],
    "pre_user_prompt": [Listener("beforeSubmitPrompt")],
    "post_cascade_response": [Listener("afterAgentResponse")],
    "post_cascade_response_with_transcript": [Listener("stop")],
}
_FILES = Files(
    "cursor",
    "Cursor",
    "cursor",
    "Open the workspace in Cursor; its settings list the rules.",
    skills=".cursor/skills",
    servers=".cursor/mcp.json",
    rules=Rules(".cursor/rules", ".mdc", _header),
    also_reads=(".agents/skills", ".claude/skills"),
    guards=Guards(
        ".cursor/hooks.json", _EVENTS, "{path}", {"timeout": dialect.GUARD_SECONDS}, grouped=False, frame={"version": 1}
    ),
    denials=Denials(".cursorignore", "A command or an MCP tool that Cursor runs can still read these files."),
    tools={"shell": "Shell", "read": "Read", "write": "Write", "edit": "Write", "grep": "Grep"},
    bare_globs_float=True,
)

CLIENT = Client(
    "cursor",
    _FILES,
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

"""Codex, and other readers of AGENTS.md: a managed block for what is always on, and skills for the rest."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import Client, Denials, Event, Files, Guards, Hooks, Listener, Server, Values

_AGENTS_MD = ("AGENTS.override.md", "AGENTS.md")
_AGENTS_MD_BYTES = 32 * 1024
_LIMIT = "project_doc_max_bytes"


def _user(name: str = "") -> str:
    return os.path.join(places.folder("CODEX_HOME", "~/.codex"), name)


def _handler(words: Sequence[str]) -> dict[str, object]:
    command = shells.any_windows_shell(words) if shells.WINDOWS else shells.posix(words)
    # Without the limit of 0 it cuts the middle out of an answer of over 2,500 tokens.
    return {"type": "command", "command": command, "timeout": dialect.SECONDS, "additionalContextLimit": 0}


def _event(told: Mapping[str, Any]) -> Event | None:
    event = dialect.event(told, reads=("Bash",), writes=("apply_patch",))
    if event and told["hook_event_name"] == "SubagentStart" and b"from windsurf-context" in dialect.transcript(told):
        return event._replace(history="copied")  # A subagent may be given its parent's conversation.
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


def _context(size: int | None, manual: Sequence[str], own: Values) -> Values:
    if not size or size <= _AGENTS_MD_BYTES or _LIMIT in own:
        return {}
    return {_LIMIT: (size // _AGENTS_MD_BYTES + 2) * _AGENTS_MD_BYTES}  # With room for the files of sub-folders.


def _denials(globs: Sequence[str], own: Values, everywhere: bool) -> Values | None:
    paths = [path for glob in globs for path in ([f"{glob}**"] if glob[-1] == "/" else [glob, f"{glob}/**"])]
    denied = {"filesystem": {":workspace_roots": {path: "deny" for path in paths if not path.endswith("**/**")}}}
    chosen, profiles = own.get("default_permissions"), own.get("permissions")
    if isinstance(chosen, str) and isinstance(profiles, dict) and chosen in profiles:
        return {"permissions": {chosen: denied}}
    if chosen or "sandbox_mode" in own:
        return None
    return {"default_permissions": "windsurf", "permissions": {"windsurf": {"extends": ":workspace", **denied}}}


AGENTS_MD = Files(
    "agents",
    "AGENTS.md",
    "agents",
    "Start Codex, or another reader of AGENTS.md, in the workspace.",
    skills=".agents/skills",
    servers=".codex/config.toml",
    overrides_agents_md=_AGENTS_MD[0],
    nested_agents_md="from_there",
    agents_md_bytes=(_LIMIT, _AGENTS_MD_BYTES),
    manual_skill={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
    tools={
        **dict.fromkeys(("shell", "read", "grep", "glob", "list"), "exec_command"),
        "write": "apply_patch", "edit": "apply_patch", "search": "web_search", "fetch": "web_search",
        "todo": "update_plan",
    },
    mcp_tool="mcp__<server>__{}",
)  # fmt: skip
# It runs a hook in the folder where it was started, in any shell, and names the project's folder nowhere.
_FOUND_UPWARDS = (
    "-I -c \"import pathlib, runpy; files = (up / '{path}' for up in pathlib.Path('x').absolute().parents); "
    "runpy.run_path(next(str(file) for file in files if file.exists()), run_name='__main__')\""
)
_TOOLS = {"write_code": "apply_patch", "run_command": "Bash", "mcp_tool_use": "mcp__.*"}
_FILES = AGENTS_MD._replace(
    target="codex",
    title="Codex",
    next_step="Start Codex in the workspace, and trust the folder: it reads a project's settings only then.",
    context=(".codex/config.toml", _context, {}),
    guards=Guards(
        ".codex/hooks.json",
        dialect.cascade_events("PreToolUse", "PostToolUse", _TOOLS, "UserPromptSubmit", "Stop"),
        _FOUND_UPWARDS,
        {"type": "command", "timeout": dialect.GUARD_SECONDS},
        approval="Codex skips these hooks until you trust them: start it, type /hooks, and approve each.",
    ),
    denials=Denials(
        ".codex/config.toml",
        "Codex denies these files to every command, builds and tests too, in a permission profile that replaces your "
        "default one here. A `sandbox_mode` in your settings, or --sandbox, turns the profile off.",
        _denials,
        binds_commands=True,
    ),
)

CLIENT = Client(
    "codex",
    _FILES,
    Server(lambda: _user("config.toml"), "mcp_servers", {"required": True}),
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

"""Gemini CLI."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from windsurf_context.clients import dialect, places, shells
from windsurf_context.clients.interface import (
    Client,
    Commands,
    Denials,
    Event,
    Files,
    Guards,
    Hooks,
    Listener,
    Server,
    Values,
)

_EVENTS = {"SessionStart": "SessionStart", "BeforeAgent": "UserPromptSubmit", "AfterTool": "PostToolUse"}
# No event says that it has compacted: PreCompress comes on every turn. This line follows each summary in its log.
_COMPACTED = b'"text":"Got it. Thanks for the additional context!"'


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
    compactions = dialect.transcript(told).count(_COMPACTED)
    return event._replace(
        conversation=f"{event.conversation}{compactions}",
        history="lost",  # Also when it is resumed: the prompts that hooks added to are left out.
        catches_up=compactions > 0,
        prompt=" ".join([typed, *names]),
        attached=attached,
    )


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


def _command(marker: str, description: str, prompt: str) -> str:
    # A JSON string is a TOML one too, and a literal string keeps the prompt as it was typed.
    summary = json.dumps(description, ensure_ascii=False)
    return f"# {marker}\ndescription = {summary}\nprompt = '''\n{prompt}\n'''\n"


def _context(size: int | None, manual: Sequence[str], own: Values) -> Values:
    names = {"context": {"fileName": ["AGENTS.md"]}}
    return (names if size is not None else {}) | ({"skills": {"disabled": list(manual)}} if manual else {})


_BUILT_INS = """
    about agents auth bug chat clear commands compress copy directory docs editor exit extensions help hooks ide init
    mcp memory model permissions plan policies privacy quit restore resume rewind settings setup-github shells skills
    stats tasks theme tools upgrade vim
"""
_TOOLS = {
    "read_code": "^read_file$",
    "write_code": "^(write_file|replace)$",
    "run_command": "^run_shell_command$",
    "mcp_tool_use": "^mcp_",
}
_FILES = Files(
    "gemini",
    "Gemini CLI",
    "gemini",
    "Start Gemini CLI in the workspace, and trust the folder: it reads a project's settings only then.",
    skills=".gemini/skills",
    servers=".gemini/settings.json",
    commands=Commands(".gemini/commands", ".toml", _command, r"[!@]\{|\{\{args\}\}|'''|[\x00-\x08\x0b-\x1f\x7f]"),
    also_reads=(".agents/skills",),
    context=(".gemini/settings.json", _context, {"context": {"fileName": ["GEMINI.md"]}}),
    guards=Guards(
        ".gemini/settings.json",
        dialect.cascade_events("BeforeTool", "AfterTool", _TOOLS, "BeforeAgent", "AfterAgent"),
        "{path}",
        {"type": "command", "timeout": dialect.GUARD_SECONDS * 1000},
    ),
    denials=Denials(".geminiignore", "A command that Gemini CLI runs can still read these files."),
    attaches_in=("block",),
    built_ins=_BUILT_INS.split(),
    tools={
        "shell": "run_shell_command", "read": "read_file", "write": "write_file", "edit": "replace",
        "grep": "grep_search", "glob": "glob", "list": "list_directory", "search": "google_web_search",
        "fetch": "web_fetch", "todo": "write_todos", "ask": "ask_user",
    },
    mcp_tool="mcp_<server>_{}",
)  # fmt: skip

CLIENT = Client(
    "gemini",
    _FILES,
    Server(_settings),
    Hooks(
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

"""Claude Code: rules in .claude/rules, and skills for all that applies on demand."""

import os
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
    Values,
)
from windsurf_context.clients.quoting import quoted

_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def _header(rule: Applies) -> list[str] | None:
    return {"always": [], "files": ["paths:", *(f"  - {quoted(glob)}" for glob in rule.globs)]}.get(rule.mode)


def _add_command(name: str, command: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    variables = [word for key, value in environment.items() for word in ("--env", f"{key}={value}")]
    # --env takes several values, so another option must stand between it and the name.
    return ["claude", "mcp", "add", *variables, "--scope", "user", name, "--", *command]


def _user(name: str) -> str:
    return os.path.join(places.folder("CLAUDE_CONFIG_DIR", "~/.claude"), name)


def _handler(words: Sequence[str]) -> dict[str, object]:
    # On Windows its shell is Git Bash or PowerShell, whichever is there. With `args` it uses none.
    command = {"command": words[0], "args": list(words[1:])} if shells.WINDOWS else {"command": shells.posix(words)}
    return {"type": "command", **command, "timeout": dialect.SECONDS}


def _context_command(words: Sequence[str], environment: Mapping[str, str], flags: Sequence[str]) -> str:
    variables = [f"{name}={shells.posix([value])}" for name, value in environment.items()]
    return " ".join([*variables, shells.posix(words), '"$CLAUDE_PROJECT_DIR"', *flags])


def _event(told: Mapping[str, Any]) -> Event | None:
    return dialect.event(told, reads=("Read",), writes=("Edit", "MultiEdit", "Write", "NotebookEdit"))


def _instructions(start: str, folder: str) -> list[str]:
    way = places.way_up(folder)
    personal = _user("CLAUDE.md")
    own = [file for file in places.existing(way, _OWN_FILES) if file != personal]
    rules = dict.fromkeys([_user("rules"), *(os.path.join(step, ".claude", "rules") for step in way)])
    return [personal, *(own or places.existing(way, ["AGENTS.md"])), *places.files_under(rules, ".md")]


def _skills(start: str) -> list[str]:
    return [_user("skills"), *(os.path.join(step, ".claude/skills") for step in places.way_up(start, ".git"))]


def _denials(globs: Sequence[str], own: Values, everywhere: bool) -> Values:
    # `Read` bars editing too. In the user's settings a leading slash would mean ~/.claude.
    rules = [f"Read({'./' if everywhere else '/'}{glob}{'**' if glob.endswith('/') else ''})" for glob in globs]
    return {"permissions": {"deny": rules}}


_BUILT_INS = """
    add-dir agents batch branch btw bug clear code-review color compact config context continue copy cost debug
    desktop diff doctor effort exit export fast feedback fork help hooks ide import init insights login logout loop
    mcp memory model new permissions plan plugin quit release-notes rename reset resume review rewind run sandbox
    schedule security-review settings simplify skills stats status synced tasks theme undo upgrade usage verify
"""
_TOOLS = {"read_code": "Read", "write_code": "Edit|MultiEdit|Write|NotebookEdit", "run_command": "Bash|PowerShell"}
_EVENTS = dialect.cascade_events(
    "PreToolUse", "PostToolUse", _TOOLS | {"mcp_tool_use": "mcp__.*"}, "UserPromptSubmit", "Stop"
)
_EVENTS["post_run_command"].append(Listener("PostToolUseFailure", _TOOLS["run_command"]))
_FILES = Files(
    "claude",
    "Claude Code",
    "claude",
    "Start Claude Code in the workspace; `/memory` lists the rules that it loaded.",
    skills=".claude/skills",
    servers=".mcp.json",
    rules=Rules(".claude/rules", ".md", _header),
    lone_skills=Rules(".claude/commands", ".md", _header),
    user_folder=("CLAUDE_CONFIG_DIR", ".claude"),
    guards=Guards(
        ".claude/settings.json",
        _EVENTS,
        '"$CLAUDE_PROJECT_DIR/{path}"',
        {"type": "command", "timeout": dialect.GUARD_SECONDS},
        also_run_by="Devin Desktop and Cursor can run Claude Code's hooks too. There one fires twice while they also "
        "have their own.",
    ),
    denials=Denials(".claude/settings.json", "A script that Claude Code runs can still read these files.", _denials),
    hides_agents_md=_OWN_FILES,
    acts_on_in_skills={r"(?<!\\)\$\d+(?!\w)": r"\\\g<0>", r"(?<!\S)!`(?=[^`\n]+`)": r"\\\g<0>", r"```!": "``` !"},
    attaches_in=("block", "rule", "skill", "command"),
    built_ins=_BUILT_INS.split(),
    tools={
        "shell": "Bash", "read": "Read", "write": "Write", "edit": "Edit", "grep": "Grep", "glob": "Glob",
        "list": "Glob", "search": "WebSearch", "fetch": "WebFetch", "todo": "TaskCreate",
        "ask": "AskUserQuestion",
    },
    mcp_tool="mcp__<server>__{}",
)  # fmt: skip

CLIENT = Client(
    "claude-code",
    _FILES,
    Server(
        lambda: os.path.join(places.folder("CLAUDE_CONFIG_DIR", "~"), ".claude.json"),
        extra={"type": "stdio"},
        add_command=_add_command,
    ),
    Hooks(
        lambda: _user("settings.json"),
        (
            Listener("SessionStart", parts=8),
            Listener("SubagentStart", parts=8),
            Listener("UserPromptSubmit", parts=2),
            # Both, because one rule may be longer than one answer.
            Listener("PreToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit"),
            Listener("PostToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit"),
        ),
        _handler,
        _event,
        dialect.reply,
        most=10_000,
        instructions=_instructions,
        skills=_skills,
        follows_imports=True,
        loads_on_write=False,
        context_command=_context_command,
    ),
)

"""What a client needs in order to start this installation, and how to know such an entry again."""

import os
import re
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from windsurf_context.clients import HOOKS, SERVERS
from windsurf_context.core.settings import Settings, real

NAME = "windsurf-context"
VARIABLES = tuple(f"WINDSURF_CONTEXT_{name}" for name in ("DB", "HOME", "SYSTEM_DIR", "MODEL"))
_PROGRAM = r"""\bwindsurf[-_]context(?:\.exe)?['"]? """


class Launch(NamedTuple):
    program: Sequence[str]
    environment: Mapping[str, str] = {}
    limits: Sequence[str] = ()
    """The operator's flags."""
    hook_flags: Sequence[str] = ()

    @classmethod
    def of_this_installation(cls, limits: Sequence[str], scope_flags: Sequence[str]) -> "Launch":
        """With an absolute path, because desktop clients do not have the shell's PATH."""
        script = Path(sysconfig.get_path("scripts"), f"{NAME}.exe" if os.name == "nt" else NAME)
        program = [str(script)] if script.is_file() else [sys.executable, "-m", "windsurf_context"]
        environment = {name: real(os.environ[name]) for name in VARIABLES if os.environ.get(name)}
        # As flags, because no two shells set a variable alike. Naming the store spares the hook looking for it.
        variables = {VARIABLES[0]: str(Settings.from_environment().store), **environment}
        settings = [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]
        return cls(program, environment, limits, [*scope_flags, *limits, *settings])

    @property
    def serve(self) -> list[str]:
        return [*self.program, "serve", *self.limits]

    def server_entry(self, client: str) -> dict[str, Any]:
        environment = {"env": dict(self.environment)} if self.environment else {}
        return {**SERVERS[client].extra, "command": self.serve[0], "args": self.serve[1:], **environment}

    def hook_entries(self, client: str) -> dict[str, list[dict[str, Any]]]:
        hooks = HOOKS[client]
        events: dict[str, list[dict[str, Any]]] = {}
        for event, matcher, parts in hooks.listeners:
            numbers = [["--part", f"{part + 1}/{parts}"] if parts > 1 else [] for part in range(parts)]
            handlers = [hooks.handler([*self.program, "hook", client, *part, *self.hook_flags]) for part in numbers]
            only = {"matcher": matcher} if matcher else {}
            events[event] = [{**only, "hooks": handlers}] if hooks.grouped else [{**only, **h} for h in handlers]
        return events


def command_line(entry: object) -> str:
    """Of a server's or a hook's entry, which a user may have written in any way."""
    if not isinstance(entry, dict):
        return ""
    arguments = entry.get("args")
    return " ".join(map(str, [entry.get("command", ""), *(arguments if isinstance(arguments, list) else [])]))


def runs_hook(entry: object, client: str) -> bool:
    return re.search(rf"{_PROGRAM}'?hook'? '?{client}\b", command_line(entry)) is not None


def prints_context(entry: object) -> bool:
    """The plain start-up hook, which the full one replaces. One that the user has built on is theirs."""
    pattern = rf"""{_PROGRAM}context "\$CLAUDE_PROJECT_DIR"(?: --include-\w+)*$"""
    return re.search(pattern, command_line(entry)) is not None

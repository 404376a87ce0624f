"""What each MCP client needs in order to start this installation."""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from windsurf_context.clients import HOOKS, SERVERS
from windsurf_context.core.settings import real
from windsurf_context.export.settings_files import merged

NAME = "windsurf-context"
_VARIABLES = ("WINDSURF_CONTEXT_DB", "WINDSURF_CONTEXT_HOME", "WINDSURF_CONTEXT_SYSTEM_DIR")


class Snippet(NamedTuple):
    where: str
    text: str


def _program() -> list[str]:
    """An absolute path, because desktop clients do not have the shell's PATH."""
    script = Path(sysconfig.get_path("scripts"), NAME + ".exe" * (os.name == "nt"))
    return [str(script)] if script.is_file() else [sys.executable, "-m", "windsurf_context"]


def _environment() -> dict[str, str]:
    return {name: real(os.environ[name]) for name in _VARIABLES if os.environ.get(name)}


def server_snippet(client: str, flags: Sequence[str]) -> Snippet:
    command = [*_program(), "serve", *flags]
    environment = _environment()
    server = SERVERS[client]
    if server.add_command:
        words = server.add_command(NAME, command, environment)
        return Snippet("Run this once:", subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))
    entry = {
        **server.extra,
        "command": command[0],
        "args": command[1:],
        **({"env": environment} if environment else {}),
    }
    return Snippet(f"Merge this into {server.file()}:", merged(server.file(), "", {server.key: {NAME: entry}}).rstrip())


def hook_snippet(flags: Sequence[str]) -> Snippet:
    file, build = next((hooks.file(), hooks.context_command) for hooks in HOOKS.values() if hooks.context_command)
    command = build([*_program(), "context"], _environment(), flags)
    config = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
    return Snippet(f"Merge this into {file}:", json.dumps(config, indent=2))

"""A client's set-up as text, for the user to put in by hand."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from windsurf_context.clients import HOOKS, SERVERS
from windsurf_context.export.settings_files import merged
from windsurf_context.service.launch import NAME, Launch


class Snippet(NamedTuple):
    where: str
    text: str


def server_snippet(client: str, launch: Launch) -> Snippet:
    server = SERVERS[client]
    if server.add_command:
        words = server.add_command(NAME, launch.serve, launch.environment)
        return Snippet("Run this once:", subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))
    text = merged(server.file(), "", {server.key: {NAME: launch.server_entry(client)}})
    return Snippet(f"Merge this into {server.file()}:", text.rstrip())


def context_snippet(client: str | None, launch: Launch, scope_flags: Sequence[str]) -> Snippet | None:
    """The plain start-up hook, if the client has one."""
    for name, hooks in HOOKS.items():
        if hooks.context_command and client in (None, name):
            command = hooks.context_command([*launch.program, "context"], launch.environment, scope_flags)
            config = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}}
            return Snippet(f"Merge this into {hooks.file()}:", json.dumps(config, indent=2))
    return None

"""Cursor: .mdc rules, which have all four activation modes."""

import re

from windsurf_context.clients.interface import Applies, Client, Files, Rules, Server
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


CLIENT = Client(
    "cursor",
    Files(
        "cursor",
        "Open the workspace in Cursor; its settings list the rules.",
        skills=".cursor/skills",
        rules=Rules(".cursor/rules", ".mdc", _header),
        bare_globs_float=True,
    ),
    Server("Merge this into ~/.cursor/mcp.json:"),
)

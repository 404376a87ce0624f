"""Windsurf as an MCP client, for handing over its Memories."""

import os

from windsurf_context.clients import places
from windsurf_context.clients.interface import Client, Server


def _servers() -> str:
    """Devin Desktop, as Windsurf is now called, has a newer place. The Devin CLI alone may have made that folder."""
    newer = places.in_home(".config", "devin", "mcp_config.json")
    older = places.in_home(".codeium", "windsurf", "mcp_config.json")
    is_newer = os.path.exists(newer) or (os.path.isdir(os.path.dirname(newer)) and not os.path.exists(older))
    return newer if is_newer else older


CLIENT = Client("windsurf", server=Server(_servers))

"""Claude Desktop, which reads no project files."""

from windsurf_context.clients import places
from windsurf_context.clients.interface import Client, Server

CLIENT = Client("claude-desktop", server=Server(lambda: places.application("Claude", "claude_desktop_config.json")))

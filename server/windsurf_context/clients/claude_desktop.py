"""Claude Desktop, which reads no project files."""

from windsurf_context.clients.interface import Client, Server

_WHERE = "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config):"
CLIENT = Client("claude-desktop", server=Server(_WHERE))

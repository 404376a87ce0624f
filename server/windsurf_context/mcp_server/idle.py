"""A server with nothing in it, for a client that has the real one under another name."""

from mcp.server import MCPServer

from windsurf_context import __version__


def build_idle_server() -> MCPServer[None]:
    return MCPServer("windsurf-context", version=__version__, log_level="WARNING")

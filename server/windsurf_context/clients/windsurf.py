"""Windsurf as an MCP client, for handing over its Memories."""

from windsurf_context.clients.interface import Client, Server

CLIENT = Client("windsurf", server=Server("Merge this into ~/.codeium/windsurf/mcp_config.json:"))

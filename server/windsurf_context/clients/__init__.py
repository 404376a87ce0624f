"""The other agents. Each has one module with all that is known of it, and one row here."""

from windsurf_context.clients import claude_code, claude_desktop, codex, copilot, cursor, gemini, windsurf
from windsurf_context.clients.interface import Files, Hooks, Server

_ALL = [module.CLIENT for module in (claude_code, claude_desktop, cursor, copilot, codex, gemini, windsurf)]

SERVERS: dict[str, Server] = {client.name: client.server for client in _ALL if client.server}
HOOKS: dict[str, Hooks] = {client.name: client.hooks for client in _ALL if client.hooks}
_FILES = [*(client.files for client in _ALL if client.files), codex.AGENTS_MD]
TARGETS: dict[str, Files] = {files.target: files for files in _FILES}

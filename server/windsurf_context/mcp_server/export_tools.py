"""The tool that exports. Its docstring is what the model reads."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from windsurf_context.core.model import Detail, Target
from windsurf_context.mcp_server import arguments as a
from windsurf_context.mcp_server.session import paged, request_of
from windsurf_context.service import exporting
from windsurf_context.service.results.exporting import Exported


def export_context(
    ctx: Context,
    target: Annotated[Target, Field(description="`claude` is Claude Code; `agents` is AGENTS.md (Codex and others).")],
    workspace: a.Workspace = None,
    write: Annotated[bool, Field(description="Write the files. Default: a dry run.")] = False,
    include_memories: Annotated[bool, Field(description="Also Memories and AGENTS.local.md, git-ignored.")] = False,
    detail: Annotated[Detail, Field(description="`full` adds each file's diff.")] = "summary",
    include_global: a.IncludeGlobal = False,
    include_enterprise: a.IncludeEnterprise = False,
    cursor: a.Cursor = None,
) -> Annotated[CallToolResult, Exported]:
    """Turn the imported context into another tool's own files. Import first. Show the user the dry run and its
    `losses`, then repeat with `write`. Never overwrites a file that it did not write or that was edited."""
    request = request_of(ctx, workspace, include_global, include_enterprise)
    return paged(ctx, cursor, exporting.export, request, target, write, include_memories, detail)

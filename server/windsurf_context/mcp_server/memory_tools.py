"""The tools that search, save and forget. A docstring is what the model reads."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from windsurf_context.core.header import ItemType
from windsurf_context.mcp_server import arguments as a
from windsurf_context.mcp_server.session import paged, reply, request_of
from windsurf_context.service import memories, searching
from windsurf_context.service.results.memories import Found, MemoryResult, MemoryScope, Sought


def search_context(
    ctx: Context,
    query: Annotated[str, Field(description="Words or a whole question, in any language.")],
    workspace: a.Workspace = None,
    type: Annotated[ItemType | None, Field(description="Only items of this type.")] = None,
    kind: Sought | None = None,
    limit: Annotated[int, Field(description="1 to 100.")] = 10,
    include_global: a.IncludeGlobal = False,
    include_enterprise: a.IncludeEnterprise = False,
    cursor: a.Cursor = None,
) -> Annotated[CallToolResult, Found]:
    """Search a workspace's imported rules and Memories, best first. For what applies to a task, use
    `get_context`."""
    request = request_of(ctx, workspace, include_global, include_enterprise, must_exist=False)
    return paged(ctx, cursor, searching.search_context, request, query, type, limit, kind)


def save_memory(
    ctx: Context,
    workspace: a.Workspace = None,
    title: Annotated[str | None, Field(description="A short, specific title.")] = None,
    content: Annotated[str | None, Field(description="One fact, with its reason. Required for a new Memory.")] = None,
    tags: list[str] | None = None,
    type: Annotated[ItemType | None, Field(description="Default: told from the content.")] = None,
    id: Annotated[str | None, Field(description="A Memory to edit or restore. Fields left out are kept.")] = None,
    replaces: Annotated[list[str] | None, Field(description="Ids of Memories that this one outdates.")] = None,
    scope: Annotated[MemoryScope | None, Field(description="`global`: for all workspaces.")] = None,
    include_global: a.IncludeGlobal = False,
) -> Annotated[CallToolResult, MemoryResult]:
    """Remember a decision, discovery, convention or preference for this workspace, or edit a Memory. Saving the same
    content again makes no duplicate. Credentials are redacted."""
    request = request_of(ctx, workspace, include_global)
    return reply(memories.save(request, title, content, tags, type, id, replaces or (), scope))


def forget_memory(
    ctx: Context, id: a.MemoryId, workspace: a.Workspace = None, include_global: a.IncludeGlobal = False
) -> Annotated[CallToolResult, MemoryResult]:
    """Stop serving a Memory that is wrong or outdated. `save_memory` with its `id` brings it back."""
    return reply(memories.forget(request_of(ctx, workspace, include_global, must_exist=False), id))

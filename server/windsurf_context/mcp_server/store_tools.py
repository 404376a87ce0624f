"""The tools that work from the store: recall, Memories and export. A docstring is what the model reads."""

from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from windsurf_context.core.model import Detail, ItemType, Target
from windsurf_context.mcp_server import arguments as a
from windsurf_context.mcp_server.session import paged, reply, request_of, settings_of
from windsurf_context.service import results


def get_context(
    ctx: Context,
    workspace: a.Workspace = None,
    files: a.Files = None,
    mentions: Annotated[
        list[str] | None, Field(description="Names of rules, workflows or skills to load, such as `@release`.")
    ] = None,
    query: Annotated[str | None, Field(description="The task in a sentence, to pick Memories and rank offers.")] = None,
    include_global: a.IncludeGlobal = False,
    include_enterprise: a.IncludeEnterprise = False,
    cursor: a.Cursor = None,
) -> Annotated[CallToolResult, results.Context]:
    """Get the project's imported rules that apply to a task, whole, with relevant Memories. Call it before you start
    work, and again for other files. To load something listed under `available`, put its name in `mentions`."""
    from windsurf_context.service import recall

    request = request_of(ctx, workspace, include_global, include_enterprise, must_exist=False)
    return paged(ctx, cursor, recall.get_context, request, files or [], mentions or [], query or "")


def search_context(
    ctx: Context,
    query: Annotated[str, Field(description="Words or a whole question, in any language.")],
    workspace: a.Workspace = None,
    type: Annotated[ItemType | None, Field(description="Only items of this type.")] = None,
    limit: Annotated[int, Field(description="1 to 100.")] = 10,
    include_global: a.IncludeGlobal = False,
    include_enterprise: a.IncludeEnterprise = False,
    cursor: a.Cursor = None,
) -> Annotated[CallToolResult, results.Found]:
    """Search a workspace's imported rules and Memories by words, best first. For what applies to a task, use
    `get_context`."""
    from windsurf_context.service import recall

    request = request_of(ctx, workspace, include_global, include_enterprise, must_exist=False)
    return paged(ctx, cursor, recall.search_context, request, query, type, limit)


def save_memory(
    ctx: Context,
    workspace: a.Workspace = None,
    title: Annotated[str | None, Field(description="A short, specific title.")] = None,
    content: Annotated[str | None, Field(description="One fact, with its reason. Required for a new Memory.")] = None,
    tags: list[str] | None = None,
    type: Annotated[ItemType | None, Field(description="Default: told from the content.")] = None,
    id: Annotated[str | None, Field(description="A Memory to edit or restore. Fields left out are kept.")] = None,
) -> Annotated[CallToolResult, results.MemoryResult]:
    """Remember a decision, discovery, convention or preference for this workspace, or edit a Memory. Saving the same
    content again makes no duplicate. Credentials are redacted."""
    from windsurf_context.service import memories

    return reply(memories.save(request_of(ctx, workspace), title, content, tags, type, id))


def forget_memory(
    ctx: Context, id: a.MemoryId, workspace: a.Workspace = None
) -> Annotated[CallToolResult, results.MemoryResult]:
    """Stop serving a Memory that is wrong or outdated. `save_memory` with its `id` brings it back."""
    from windsurf_context.service import memories

    return reply(memories.forget(request_of(ctx, workspace, must_exist=False), id))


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
) -> Annotated[CallToolResult, results.Exported]:
    """Turn the imported context into another tool's own files. Import first. Show the user the dry run and its
    `losses`, then repeat with `write`. Never overwrites a file that it did not write or that was edited."""
    from windsurf_context.service import exporting

    request = request_of(ctx, workspace, include_global, include_enterprise)
    return paged(ctx, cursor, exporting.export, request, target, write, include_memories, detail)


def list_workspaces(ctx: Context, cursor: a.Cursor = None) -> Annotated[CallToolResult, results.Workspaces]:
    """List the folders that Windsurf has opened and those in the store, with what is imported. Use it when you do not
    know the workspace's path."""
    from windsurf_context.service import workspaces

    return paged(ctx, cursor, workspaces.list_workspaces, settings_of(ctx))

"""context, search, export, workspaces and move."""

import sys
from pathlib import Path
from typing import get_args

import click

from windsurf_context.cli import options
from windsurf_context.cli.options import print_json, request_for
from windsurf_context.core.model import Detail, ItemType, Target
from windsurf_context.core.settings import Settings

_HOOK_OUTPUT_CAP = 10_000
"""Claude Code is reported to show a model only the start of a hook's output that is longer."""


@click.command()
@options.workspace
@options.files
@click.option(
    "--mention", "--mentions", "mentions", multiple=True, metavar="NAME", help="A rule, workflow or skill to load."
)
@click.option("--query", default="", metavar="TEXT", help="The task in words.")
@options.scopes
@options.as_json
def context(
    workspace: str, files: tuple[str, ...], mentions: tuple[str, ...], query: str, as_json: bool, **scopes: bool
) -> None:
    """Print the imported rules and Memories that apply. Piped, it is plain Markdown, fit for a start-up hook."""
    from windsurf_context.present.markdown import render
    from windsurf_context.service import recall

    result = recall.get_context(request_for(workspace, scopes, must_exist=False), files, mentions, query)
    if as_json:
        print_json(result)
    elif sys.stdout.isatty():
        options.display().markdown(render({**result, "next": options.in_terminal_words(result["next"])}))
    else:
        text = render(result)
        if len(text) > _HOOK_OUTPUT_CAP:
            click.echo("This is long. If it reaches you cut off, call `get_context` for all of it.\n")
        click.echo(text)


@click.command()
@click.argument("words", required=False, metavar="QUERY")
@click.argument("workspace", required=False)
@click.option("--query", metavar="TEXT", help="The query as a flag. The first argument is then the workspace.")
@click.option("--type", "item_type", type=options.TYPES, help="Only items of this type.")
@click.option("--limit", type=int, default=10, show_default=True, help="At most this many results.")
@options.scopes
@options.as_json
def search(
    words: str | None,
    workspace: str | None,
    query: str | None,
    item_type: ItemType | None,
    limit: int,
    as_json: bool,
    **scopes: bool,
) -> None:
    """Search the imported rules and Memories."""
    from windsurf_context.service import recall

    if query is None:
        query = words
    elif workspace is None:
        workspace = words
    else:
        raise click.UsageError("Give the query once: as an argument, or with --query.")
    if query is None:
        raise click.UsageError('Say what to search for, as in: windsurf-context search "retry policy"')
    if words and workspace and workspace != words and workspace.isalnum() and not Path(workspace).exists():
        raise click.UsageError(f"There is no folder {workspace}. Put a query of several words in quotes.")
    result = recall.search_context(request_for(workspace or ".", scopes, must_exist=False), query, item_type, limit)
    if as_json:
        print_json(result)
    else:
        options.display().found(result)


@click.command()
@options.workspace
@click.option("--target", type=click.Choice(get_args(Target)), required=True, help="The tool or format to write for.")
@click.option("--write", is_flag=True, help="Write the files. Without it, this is a dry run.")
@click.option("--include-memories", is_flag=True, help="Also Memories and AGENTS.local.md, where git ignores them.")
@options.scopes
@click.option("--user", is_flag=True, help="Write your global rules, and only those, to ~/.claude instead.")
@click.option("--output", type=click.Path(path_type=Path), help="Where the mnemo or jsonl file goes.")
@options.detail("each file's diff")
@options.as_json
def export(
    workspace: str,
    target: Target,
    write: bool,
    include_memories: bool,
    user: bool,
    output: Path | None,
    detail: Detail,
    as_json: bool,
    **scopes: bool,
) -> None:
    """Turn the imported context into another tool's own files."""
    from windsurf_context.service import exporting

    request = request_for(workspace, scopes | {"include_global": user or scopes["include_global"]})
    result = exporting.export(request, target, write, include_memories, detail, output=output, for_user=user)
    if as_json:
        print_json(result)
    else:
        pending = not write and any(file["action"] in ("create", "update", "delete") for file in result["files"])
        options.display().exported(
            result, "Add --write to do it, or --detail full to see the diffs." if pending else None
        )


@click.command()
@options.as_json
def workspaces(as_json: bool) -> None:
    """List the folders that Windsurf has opened and those in the store."""
    from windsurf_context.service.workspaces import list_workspaces

    result = list_workspaces(Settings.from_environment())
    if as_json:
        print_json(result)
    else:
        options.display().workspaces(result)


@click.command()
@click.argument("old")
@click.argument("new")
@options.as_json
def move(old: str, new: str, as_json: bool) -> None:
    """Re-point a workspace whose folder was moved, keeping its Memories and your choices."""
    from windsurf_context.service import workspaces

    options.show_outcome(workspaces.move(Settings.from_environment(), old, new), as_json)


COMMANDS = [context, search, export, workspaces, move]

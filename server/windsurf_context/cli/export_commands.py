"""export."""

from pathlib import Path
from typing import get_args

import click

from windsurf_context.cli import export_display, options
from windsurf_context.cli.options import request_for
from windsurf_context.core.model import Detail, Target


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
    options.show(result, as_json, export_display.exported)


COMMANDS = [export]

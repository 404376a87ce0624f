"""context."""

import sys

import click

from windsurf_context.cli import options
from windsurf_context.cli.display import Display
from windsurf_context.cli.options import print_json, request_for
from windsurf_context.cli.voice import TERMINAL
from windsurf_context.mcp_server.voice import AGENT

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

    answer = recall.get_context(request_for(workspace, scopes, must_exist=False), files, mentions, query)
    result = AGENT.result(answer)
    if as_json:
        print_json(result)
    elif sys.stdout.isatty():
        Display().markdown(render(TERMINAL.result(answer)))
    else:
        text = render(result)
        if len(text) > _HOOK_OUTPUT_CAP:
            click.echo("This is long. If it reaches you cut off, call `get_context` for all of it.\n")
        click.echo(text)


COMMANDS = [context]

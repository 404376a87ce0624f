"""workspaces and move."""

import click

from windsurf_context.cli import options, setup_display
from windsurf_context.core.settings import Settings


@click.command()
@options.as_json
def workspaces(as_json: bool) -> None:
    """List the folders that Windsurf has opened and those in the store."""
    from windsurf_context.service.workspaces import list_workspaces

    result = list_workspaces(Settings.from_environment())
    options.show(result, as_json, setup_display.workspaces)


@click.command()
@click.argument("old")
@click.argument("new")
@options.as_json
def move(old: str, new: str, as_json: bool) -> None:
    """Re-point a workspace whose folder was moved, keeping its Memories and your choices."""
    from windsurf_context.service import workspaces

    options.show(workspaces.move(Settings.from_environment(), old, new), as_json)


COMMANDS = [workspaces, move]

"""list, preview, import and undo."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from windsurf_context.cli import import_display, options
from windsurf_context.cli.display import Display
from windsurf_context.cli.options import request_for
from windsurf_context.cli.progress import progress_bar
from windsurf_context.core.model import Choices, Detail, ItemType, no_progress

if TYPE_CHECKING:
    from windsurf_context.service.importing import Draft


def _parse_types(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, ItemType | None]:
    types: dict[str, ItemType | None] = {}
    for value in values:
        item_id, equals, chosen = value.partition("=")
        if not equals:
            raise click.BadParameter("write it as ID=TYPE, or as ID= to take a correction back")
        types[item_id] = None if chosen in ("", "null") else options.TYPES.convert(chosen, param, ctx)
    return types


_plan_options = options.together(
    click.option("--exclude", multiple=True, metavar="ID|PATH", help="Leave out an item or a source. Remembered."),
    click.option("--include", multiple=True, metavar="ID|PATH", help="Take an exclusion back."),
    click.option(
        "--type", "--types", "types", multiple=True, metavar="ID=TYPE", callback=_parse_types,
        help="Correct an item's type. Remembered; ID= takes it back.",
    ),
    click.option(
        "--memory-workspace", "--memory-workspaces", "memory_workspaces", multiple=True, metavar="FOLDER",
        help="Also the Memories of another workspace, or `unassigned`.",
    ),
    click.option("--prune", is_flag=True, help="Remove stored items whose file is gone."),
    options.scopes,
)  # fmt: skip


def _draft(workspace: str, include_global: bool, include_enterprise: bool, **choices: Any) -> "Draft":
    from windsurf_context.service import importing

    with progress_bar() as progress:
        scopes = {"include_global": include_global, "include_enterprise": include_enterprise}
        request = request_for(workspace, scopes, progress)
        draft = importing.draft(request, Choices.of(**choices))
    return replace(draft, request=replace(request, progress=no_progress))


@click.command("list")
@options.workspace
@options.files
@options.detail("each source's text")
@options.scopes
@options.as_json
def list_command(workspace: str, files: tuple[str, ...], detail: Detail, as_json: bool, **scopes: bool) -> None:
    """List the Windsurf context on disk. With --file, only what applies to that file."""
    from windsurf_context.service import importing

    with progress_bar() as progress:
        result = importing.list_sources(request_for(workspace, scopes, progress), files, detail)
    options.show(result, as_json, import_display.listing)


@click.command()
@options.workspace
@_plan_options
@click.option("--only", multiple=True, metavar="ID|PATH", help="Show just this item or source.")
@options.detail("each item's text or diff")
@options.as_json
def preview(workspace: str, only: tuple[str, ...], detail: Detail, as_json: bool, **arguments: Any) -> None:
    """Show what an import would add, update and remove. Writes nothing."""
    from windsurf_context.service import importing

    result = importing.preview(_draft(workspace, **arguments), detail, only)
    options.show(result, as_json, import_display.plan)


@click.command("import")
@options.workspace
@_plan_options
@click.option("--plan-id", metavar="ID", help="Refuse unless the plan is still this one.")
@options.yes
@options.as_json
def import_command(workspace: str, plan_id: str | None, yes: bool, as_json: bool, **arguments: Any) -> None:
    """Import a workspace, or bring its import up to date. On a terminal it asks first."""
    from windsurf_context.service import importing

    draft = _draft(workspace, **arguments)
    asks = sys.stdin.isatty() and not yes
    if asks or not as_json:
        shown = importing.preview(draft).result
        display = Display(stderr=as_json or asks)
        import_display.plan_in_brief(display, shown)
        if asks:
            plan_id = plan_id or shown["plan_id"]
        if asks and shown["has_changes"]:
            display.say(shown["summary"], "bold")
            options.confirm("Import?", default=True)
    result = importing.apply(draft, plan_id)
    options.show(result, as_json)


@click.command()
@options.workspace
@click.option("--import-id", type=int, metavar="ID", help="Default: the workspace's latest import.")
@options.scopes
@options.yes
@options.as_json
def undo(workspace: str, import_id: int | None, yes: bool, as_json: bool, **scopes: bool) -> None:
    """Take back an import. Saved Memories stay. On a terminal it asks before it drops a rule's only copy."""
    from windsurf_context.service import undoing

    request = request_for(workspace, scopes, must_exist=False)
    try:
        result = undoing.undo(request, import_id, spare_only_copies=sys.stdin.isatty() and not yes)
    except undoing.OnlyCopy as warning:
        options.confirm(f"{warning} Undo anyway?", default=False)
        result = undoing.undo(request, import_id)
    options.show(result, as_json)


COMMANDS = [list_command, preview, import_command, undo]

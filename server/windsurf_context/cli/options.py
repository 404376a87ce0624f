"""The arguments that commands share, and the service's advice in a terminal's words."""

import json
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, get_args

import click

from windsurf_context.core.model import ItemType, Progress, no_progress
from windsurf_context.core.settings import Settings
from windsurf_context.service import Request

if TYPE_CHECKING:
    from windsurf_context.cli.display import Display

F = TypeVar("F", bound=Callable[..., Any])


class Decorator(Protocol):
    def __call__(self, function: F, /) -> F: ...


TYPES = click.Choice(get_args(ItemType))

workspace = click.argument("workspace", default=".")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the structured result.")
files = click.option(
    "--file", "--files", "files", multiple=True, metavar="PATH", help="A file being worked on. Repeatable."
)


def detail(what: str) -> Decorator:
    return click.option(
        "--detail", type=click.Choice(["summary", "full"]), default="summary", help=f"full adds {what}."
    )


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


scopes = together(
    click.option("--include-global", is_flag=True, help="Also your global rules."),
    click.option("--include-enterprise", is_flag=True, help="Also the enterprise rules of this machine."),
)


def request_for(
    folder: str, scopes: Mapping[str, bool] | None = None, progress: Progress = no_progress, *, must_exist: bool = True
) -> Request:
    return Request.of(
        Settings.from_environment(), folder or ".", **(scopes or {}), progress=progress, must_exist=must_exist
    )


def print_json(result: Mapping[str, Any]) -> None:
    click.echo(json.dumps(result, indent=2, ensure_ascii=False))


def display(*, stderr: bool = False) -> "Display":
    """Imported late, because --json has no need of rich."""
    from windsurf_context.cli.display import Display

    return Display(stderr=stderr)


def show_outcome(result: Mapping[str, Any], as_json: bool, advice: str | None = None) -> None:
    if as_json:
        print_json(result)
    else:
        display().outcome(result, advice)


_COMMANDS = {
    "list_windsurf_rules": "list",
    "preview_import": "preview",
    "import_workspace": "import",
    "undo_import": "undo",
    "get_context": "context",
    "search_context": "search",
    "export_context": "export",
    "list_workspaces": "workspaces",
    "forget_memory": "memory forget",
}
_FLAGS = frozenset(
    [
        "include_global",
        "include_enterprise",
        "include_memories",
        "memory_workspaces",
        "exclude",
        "include",
        "types",
        "prune",
        "plan_id",
        "import_id",
        "write",
        "limit",
        "only",
        "files",
        "mentions",
        "query",
        "title",
        "content",
        "tags",
    ]
)


def in_terminal_words(message: str) -> str:
    def rename(found: re.Match[str]) -> str:
        if found[1] in _COMMANDS:
            return f"`windsurf-context {_COMMANDS[found[1]]}`"
        return "--" + found[1].replace("_", "-") if found[1] in _FLAGS else found[0]

    return re.sub(
        r"`(\w+)`", rename, re.sub(r"\b([Cc])all (?=`|again)", lambda m: "Run " if m[1] == "C" else "run ", message)
    )

"""The command line. Only `serve` imports `mcp`, and each command imports just the service that it needs."""

import gc
import io
import os
import sys
from typing import Any

import click

from windsurf_context import __version__
from windsurf_context.cli import (
    export_commands,
    import_commands,
    memory_commands,
    recall_commands,
    setup_commands,
    store_commands,
    workspace_commands,
)
from windsurf_context.cli.voice import TERMINAL
from windsurf_context.core.errors import ContextError, cause
from windsurf_context.core.names import printable

_GROUPS = (
    import_commands,
    export_commands,
    recall_commands,
    memory_commands,
    workspace_commands,
    store_commands,
    setup_commands,
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.NoSuchOption as error:
            if error.option_name == "--dry-run":  # Click would suggest the similar, destructive --prune.
                raise click.UsageError("`preview` is import's dry run, and `export` is one without --write.") from None
            raise
        except ContextError as error:
            raise click.ClickException(TERMINAL.error(error)) from None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        try:
            try:
                return super().main(*args, **kwargs)
            finally:
                sys.stdout.flush()
                gc.freeze()  # Or Python would search every object for cycles once more as it exits.
        except OSError as error:
            # What is still buffered would fail again as Python exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            what = f"Cannot use {printable(str(error.filename))}" if error.filename else "Cannot write the output"
            sys.exit(f"Error: {what}: {cause(error)}.")

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[command for group in _GROUPS for command in group.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="windsurf-context")
def main() -> None:
    """Bring Windsurf's rules, workflows, skills and Memories to Claude or any other MCP client.

    Start with `preview` in a project's folder, then `import`.
    """
    # An import makes many small objects and no cycles, which the collector would search again and again.
    gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

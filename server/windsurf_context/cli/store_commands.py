"""model download, backup and restore."""

import click

from windsurf_context.cli import options
from windsurf_context.cli.progress import progress_bar
from windsurf_context.core.settings import Settings


@click.group()
def model() -> None:
    """The embedding model, with which search goes by meaning."""


@model.command()
@options.as_json
def download(as_json: bool) -> None:
    """Fetch the model (23 MB) from Hugging Face, and have it read what is stored."""
    from windsurf_context.service import model

    with progress_bar() as progress:
        result = model.download(Settings.from_environment(), progress)
    options.show(result, as_json)


COMMANDS = [model]

"""serve, config and doctor."""

import gc

import click

from windsurf_context import __version__
from windsurf_context.cli import options, setup_display
from windsurf_context.cli.display import Display
from windsurf_context.cli.options import print_json, request_for
from windsurf_context.clients import SERVERS
from windsurf_context.core.settings import Settings, real

_limits = options.together(
    click.option(
        "--root", "roots", multiple=True, type=click.Path(exists=True, file_okay=False),
        help="Allow only workspaces under this folder. Repeatable.",
    ),
    click.option(
        "--forbid", "forbidden", multiple=True, type=click.Choice(["global", "enterprise", "other-memories"]),
        help="Refuse this scope, whatever an agent asks. Repeatable.",
    ),
    click.option("--read-only", is_flag=True, help="Refuse every call that would write."),
)  # fmt: skip


@click.command()
@_limits
def serve(roots: tuple[str, ...], forbidden: tuple[str, ...], read_only: bool) -> None:
    """Run the MCP server on standard input and output."""
    # Loading the SDK makes many objects and no garbage, so collecting only slows the start.
    gc.disable()
    from windsurf_context.mcp_server.server import build_server

    server = build_server(Settings.from_environment(roots=roots, forbidden=forbidden, read_only=read_only))
    gc.freeze()
    gc.enable()
    server.run()


@click.command()
@click.argument("client", required=False, type=click.Choice(SERVERS))
@click.option("--hook", is_flag=True, help="Print Claude Code's SessionStart hook, which loads always-on rules.")
@options.scopes
@_limits
def config(
    client: str | None, hook: bool, roots: tuple[str, ...], forbidden: tuple[str, ...], read_only: bool, **scopes: bool
) -> None:
    """Print the set-up for a client, or for all, with this installation's path. It changes no file.

    The scope flags go into the hook, and the limits into the server's command.
    """
    from windsurf_context.cli import snippets

    scope_flags = [f"--{name.replace('_', '-')}" for name, given in sorted(scopes.items()) if given]
    if hook and client not in (None, "claude-code"):
        raise click.UsageError("--hook is for claude-code.")
    if scope_flags and not hook:
        raise click.UsageError(f"{scope_flags[0]} goes with --hook. An agent passes it to each tool call itself.")
    limits = [*(w for root in roots for w in ("--root", real(root))), *(w for s in forbidden for w in ("--forbid", s))]
    limits += ["--read-only"] if read_only else []
    if hook or client:
        snippet = snippets.hook_snippet(scope_flags) if hook else snippets.server_snippet(client or "", limits)
        click.echo(snippet.where, err=True)
        click.echo(snippet.text)
        return
    for name in SERVERS:
        snippet = snippets.server_snippet(name, limits)
        click.echo(f"{click.style(name, bold=True)}: {snippet.where}\n{snippet.text}\n")
    click.echo("For always-on rules at the start of each Claude Code session: windsurf-context config --hook")


@click.command()
@options.workspace
@options.scopes
@options.as_json
def doctor(workspace: str, as_json: bool, **scopes: bool) -> None:
    """Show where it looks, what it finds, and the store's health."""
    from windsurf_context.service.doctor import diagnose

    findings = diagnose(request_for(workspace, scopes))
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"version": __version__, "ok": healthy, "findings": [finding._asdict() for finding in findings]})
    else:
        display = Display()
        setup_display.findings(display, findings)
        display.say(
            f"windsurf-context {__version__}: {'all is well' if healthy else 'the store needs attention'}.", "bold"
        )
    if not healthy:
        raise SystemExit(1)


COMMANDS = [serve, config, doctor]

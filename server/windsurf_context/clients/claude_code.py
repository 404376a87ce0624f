"""Claude Code: rules in .claude/rules, and skills for all that applies on demand."""

from collections.abc import Mapping, Sequence

from windsurf_context.clients.interface import Applies, Client, Files, Rules, Server
from windsurf_context.clients.quoting import quoted


def _header(rule: Applies) -> list[str] | None:
    return {"always": [], "files": ["paths:", *(f"  - {quoted(glob)}" for glob in rule.globs)]}.get(rule.mode)


def _add_command(name: str, command: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    variables = [word for key, value in environment.items() for word in ("--env", f"{key}={value}")]
    # --env takes several values, so another option must stand between it and the name.
    return ["claude", "mcp", "add", *variables, "--scope", "user", name, "--", *command]


CLIENT = Client(
    "claude-code",
    Files(
        "claude",
        "Start Claude Code in the workspace; `/memory` lists the rules that it loaded.",
        skills=".claude/skills",
        rules=Rules(".claude/rules", ".md", _header),
        user_folder=("CLAUDE_CONFIG_DIR", ".claude"),
        hides_agents_md=("CLAUDE.md", ".claude/CLAUDE.md"),
        runs_in_skills=r"(?m)(?:^|\s)!`|^```!",
    ),
    Server("Run this once:", add_command=_add_command),
)

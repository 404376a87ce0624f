"""GitHub Copilot in VS Code: instruction files in .github/instructions."""

from windsurf_context.clients import places
from windsurf_context.clients.interface import Applies, Client, Files, Rules, Server
from windsurf_context.clients.quoting import quoted


def _header(rule: Applies) -> list[str]:
    return {
        "always": ['applyTo: "**"'],
        "files": [f"applyTo: {quoted(','.join(rule.globs))}"],
        "described": [f"description: {quoted(rule.description)}"],
        "manual": [f"name: {quoted(rule.name)}"],  # A description would let the model choose it.
    }[rule.mode]


CLIENT = Client(
    "vscode",
    Files(
        "copilot",
        "GitHub Copilot",
        "copilot",
        "Open the workspace in VS Code; Copilot Chat lists the instructions that it used under its references.",
        skills=".github/skills",
        rules=Rules(".github/instructions", ".instructions.md", _header),
        servers=".vscode/mcp.json",
        also_reads=(".claude/rules", ".claude/skills", ".agents/skills"),
        nested_agents_md="never",
    ),
    Server(lambda: places.application("Code", "User", "mcp.json"), "servers", {"type": "stdio"}),
)

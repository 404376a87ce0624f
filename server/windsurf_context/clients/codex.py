"""Codex, and other readers of AGENTS.md: a managed block for what is always on, and skills for the rest."""

from windsurf_context.clients.interface import Client, Files

CLIENT = Client(
    "codex",
    Files(
        "agents",
        "Start Codex, or another reader of AGENTS.md, in the workspace.",
        skills=".agents/skills",
        agents_md_bytes=32 * 1024,
        manual_skill={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n"},
    ),
)

"""What reaches the model in the real clients after `connect` alone. The model never calls the server."""

import re
from collections import Counter

import pytest
from harness import AGENTS, Claude, Codex, needs_clients

from support import PROJECT

pytestmark = needs_clients

LONG = [f"long{number}" for number in range(300)]
AT_THE_START = ["agents", "billing", "ship", "terse", *LONG]


def marks(request):
    return Counter(re.findall(r"MARK_([a-z0-9]+)", request))


def arrivals(requests):
    """What each request has that the one before it lacked."""
    counts = list(map(marks, requests))
    return [sorted((now - before).elements()) for before, now in zip([Counter(), *counts], counts, strict=False)]


@pytest.fixture(autouse=True)
def project(box, call):
    for part in range(3):
        lines = (f"- MARK_{name} {'Keep it short and plain. ' * 4}" for name in LONG[part::3])
        box.rule(f"long-{part}", "\n".join(lines))
    box.write("AGENTS.md", "MARK_agents")
    box.write("web/AGENTS.md", "MARK_web")
    box.write("api/AGENTS.md", "MARK_api")
    for name, glob in (("react", "*.tsx"), ("python", "*.py"), ("sql", "*.sql"), ("unrelated", "*.go")):
        box.rule(name, f"MARK_{name}", "glob", globs=glob)
    box.rule("billing", "MARK_undescribed", "model_decision", description="Refunds MARK_billing")
    box.rule("incident", "MARK_incident", "manual")
    box.rule("audit", "MARK_manual", "manual")
    box.write(".windsurf/workflows/ship.md", "---\ndescription: Release MARK_ship\n---\nMARK_steps")
    box.write(box.memories / "global_rules.md", "MARK_global")
    for file in ("web/Cart.tsx", "web/Till.tsx", "schema.sql", ".git/HEAD"):
        box.write(file, "\n")
    call("import_workspace", include_global=True)
    call("save_memory", title="Tone", content="Be brief. MARK_terse", type="preference")
    for title in ("Stripe webhooks retry", "Logo colours", "Postgres vacuum times", "Deploy window"):
        call("save_memory", title=title, content=f"{title}: MARK_{title.split()[0].lower()}", type="discovery")


def connected(box, kind):
    assert box.run("connect", kind.name, "--yes").returncode == 0
    return kind(box)


@pytest.mark.parametrize("kind", AGENTS)
def test_each_moment_brings_its_context_once(box, kind):
    agent = connected(box, kind)
    steps = agent.read("web/Cart.tsx"), agent.read("web/Till.tsx"), agent.write("api/new.py", "pass")
    requests = agent.ask("Stripe webhooks retry twice: follow @incident and check schema.sql", *steps)
    first = sorted([*AT_THE_START, "incident", "sql", "stripe"])
    assert arrivals(requests) == [first, ["react", "web"], [], ["api", "python"]]
    assert "get_context" in requests[0]


@pytest.mark.parametrize("kind", AGENTS)
def test_a_resumed_conversation_has_each_rule_once(box, kind):
    agent = connected(box, kind)
    agent.ask("Hello")
    assert arrivals(agent.ask("Go on", flags=agent.resume)) == [sorted(AT_THE_START)]


def test_claudes_subagent_and_its_compacted_conversation_get_the_rules(box):
    claude = connected(box, Claude)
    task = {"description": "Look", "prompt": "Look", "subagent_type": "general-purpose", "run_in_background": False}
    assert arrivals(claude.ask("Hello", ("Agent", task))[1:2]) == [sorted(AT_THE_START)]
    claude.ask("/compact", flags=claude.resume)
    assert arrivals(claude.ask("Go on", flags=claude.resume)) == [sorted(AT_THE_START)]


def test_codex_runs_no_hook_until_it_is_trusted(box):
    codex = connected(box, Codex)
    codex.trusts_hooks = False
    assert arrivals(codex.ask("Hello")) == [["agents"]]


@pytest.mark.parametrize("also_connected", [False, True])
def test_the_plugin_installs_and_brings_nothing_twice(box, also_connected):
    claude = connected(box, Claude) if also_connected else Claude(box)
    for command in (
        ["validate", "--strict", PROJECT],
        ["validate", "--strict", PROJECT / "plugin"],
        ["marketplace", "add", PROJECT],
        ["install", "windsurf-context@windsurf-context"],
    ):
        run = claude.run("claude", "plugin", *command)
        assert run.code == 0, run.output
    requests = claude.ask("Hello", claude.read("web/Cart.tsx"))
    assert arrivals(requests) == [sorted(AT_THE_START), ["react", "web"]]
    assert len(set(re.findall(r"mcp__[\w-]+__get_context", requests[-1]))) == 1
    assert "\nconnected" in box.run("doctor").stdout.replace("  ", "")

"""A migrated set-up works in the real clients, with Windsurf's folder and the store gone."""

import json
import shutil
import subprocess

import pytest
from harness import AGENTS, Claude, Codex, Gemini, needs_clients

pytestmark = needs_clients

GUARD = """import json, sys
told = json.load(sys.stdin)
if "forbidden" in json.dumps(told["tool_info"]):
    sys.exit(print("GUARD SAYS NO to", told["agent_action_name"], file=sys.stderr) or 2)
"""


@pytest.fixture(autouse=True)
def trusted_repository(box):
    subprocess.run(["git", "init", "-q"], cwd=box.workspace, check=True)
    box.write(box.home / ".codex/config.toml", f'[projects."{box.workspace}"]\ntrust_level = "trusted"\n')


def migrate(box, *targets):
    done = box.run("migrate", *(f"--target={target}" for target in targets), "--include-hooks", "--yes", "--json")
    assert json.loads(done.stdout)["safe_to_delete"], done.stdout
    shutil.rmtree(box.workspace / ".windsurf")
    shutil.rmtree(box.store.parent)


def guard(box, *events):
    box.write(".windsurf/hooks/guard.py", GUARD)
    hooks = {event: [{"command": "python3 .windsurf/hooks/guard.py"}] for event in events}
    box.write(".windsurf/hooks.json", json.dumps({"hooks": hooks}))


@pytest.mark.parametrize("agent", AGENTS)
def test_each_rule_arrives_once_and_a_guard_blocks(box, agent):
    box.write("AGENTS.md", "OWN WORDS\n")
    box.rule("style", "ALWAYS RULE")
    box.rule("schema", "Add columns.", "model_decision", description="OFFERED RULE")
    box.write(".windsurf/workflows/ship.md", "---\ndescription: MANUAL WORKFLOW\n---\nTag it.")
    guard(box, "pre_run_command", "pre_write_code", "post_write_code")
    migrate(box, "claude", "codex", "gemini")

    client = agent(box)
    script = client.shell("touch forbidden"), client.write("forbidden.txt", "x"), client.write("allowed.txt", "x")
    first, *_, last = client.ask("Go.", *script)
    offered, manual = ("schema/SKILL.md", "ship/SKILL.md") if agent is Codex else ("OFFERED RULE", "MANUAL WORKFLOW")
    assert [first.count(text) for text in ("OWN WORDS", "ALWAYS RULE", offered, manual)] == [1, 1, 1, 0]
    assert ("SAYS NO to pre_run_command" in last, "SAYS NO to pre_write_code" in last) == (True, True)
    assert [(box.workspace / name).exists() for name in ("forbidden", "forbidden.txt", "allowed.txt")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_hook_after_a_command_is_heard_and_keeps_the_result(box, agent):
    guard(box, "post_run_command")
    migrate(box, agent.name.removesuffix("-code"))
    client = agent(box)
    last = client.ask("Go.", client.shell("echo forbidden | tr a-z A-Z"))[-1]
    assert ("SAYS NO to post_run_command" in last, "FORBIDDEN" in last) == (True, True)


@pytest.mark.parametrize("agent", [Claude, Gemini])
def test_an_ignored_file_stays_unread(box, agent):
    files = {
        "vault/a.txt": "HIDDEN 1",
        "web/b.pem": "HIDDEN 2",
        "web/private/c.txt": "HIDDEN 3",
        "open.txt": "READABLE",
    }
    for path, text in files.items():
        box.write(path, text)
    box.write(".codeiumignore", "vault/\n*.pem\nprivate\n")
    box.rule("style", "Use tabs.")
    migrate(box, agent.name.removesuffix("-code"))
    client = agent(box)
    last = client.ask("Go.", *map(client.read, files))[-1]
    assert ("HIDDEN" in last, "READABLE" in last) == (False, True)


class CodexInItsProfile(Codex):
    def command(self, prompt, flags):
        # The sandbox puts placeholders such as .git into each folder that it may write to.
        flags = ['--config=permissions.windsurf.filesystem={":slash_tmp"="read",":tmpdir"="read"}', *flags]
        return [word for word in super().command(prompt, flags) if not word.startswith("--sandbox")]


def test_codex_gets_a_long_block_whole_and_cannot_read_an_ignored_file(box):
    box.rule("long", "Be kind.\n" * 5000 + "THE LAST LINE")
    box.write("vault/a.txt", "HIDDEN")
    box.write("web/b.pem", "HIDDEN")
    box.write("open.txt", "READABLE")
    box.write(".codeiumignore", "vault/\n*.pem\n")
    migrate(box, "codex")
    client = CodexInItsProfile(box)
    first, last = client.ask("Go.", client.shell("cat vault/a.txt web/b.pem open.txt"))
    assert ("THE LAST LINE" in first, "HIDDEN" in last, "READABLE" in last) == (True, False, True), last[-900:]


def test_in_claude_a_workflow_reaches_its_script_and_its_callee(box):
    box.write(".windsurf/scripts/check.sh", "#!/bin/sh\necho script | tr a-z A-Z\n").chmod(0o755)
    steps = (
        "// turbo\n1. Run `.windsurf/scripts/check.sh`, then `awk '{print $0}'`.\n2. Call /notes.\n3. Not !`touch ran`."
    )
    box.write(".windsurf/workflows/plan.md", steps)
    box.write(".windsurf/workflows/notes.md", "THE CALLEE")
    migrate(box, "claude")

    client = Claude(box)
    script, callee = ".claude-files/scripts/check.sh", ".claude/skills/notes/SKILL.md"
    first, *_, last = client.ask("/plan-workflow now", client.shell(script), client.read(callee))
    assert [text in first for text in (script, callee, "{print $0}", "THE CALLEE")] == [True, True, True, False]
    assert ("SCRIPT" in last, "THE CALLEE" in last, (box.workspace / "ran").exists()) == (True, True, False)


def test_in_gemini_a_workflow_is_a_command(box):
    box.write(".windsurf/workflows/ship.md", 'SHIP IT with "C:\\tools"')
    migrate(box, "gemini")
    assert "SHIP IT" in Gemini(box).ask("/ship")[0]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, {"CLAUDE.md": "Later."}),
        ({"CLAUDE.local.md": "Mine."}, {}),
        ({"CLAUDE.md": "See @AGENTS.md: it is all there"}, {}),
    ],
)
def test_agents_md_reaches_claude_once_whatever_hides_it(box, before, after):
    box.rule("web", "Read @docs/big.md first.", "glob", globs="*.tsx")
    for path, text in {"AGENTS.md": "OWN WORDS", "docs/big.md": "BIG DOCUMENT", **before}.items():
        box.write(path, text)
    migrate(box, "claude")
    for path, text in after.items():
        box.write(path, text)
    (request,) = Claude(box).ask("Go.")
    assert (request.count("OWN WORDS"), "BIG DOCUMENT" in request) == (1, False)


@pytest.mark.parametrize("agent", [Claude, Gemini])
def test_a_nested_agents_md_arrives_with_its_folder(box, agent):
    box.rule("style", "Use tabs.")
    box.write("AGENTS.md", "Root.")
    box.write("web/AGENTS.md", "NESTED WORDS")
    box.write("web/a.txt", "Text.")
    migrate(box, agent.name.removesuffix("-code"))
    client = agent(box)
    first, last = client.ask("Go.", client.read("web/a.txt"))
    assert (first.count("NESTED WORDS"), last.count("NESTED WORDS")) == (0, 1)

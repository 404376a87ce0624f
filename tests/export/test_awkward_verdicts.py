"""The verdict on deleting Windsurf's folders, in awkward workspaces."""

import json
import shutil
import subprocess
import sys

import pytest


def exported(call, **arguments):
    call("import_workspace")
    return call("export_context", target="claude", write=True, **arguments)


@pytest.mark.parametrize(
    ("path", "text", "needed"),
    [
        ("AGENTS.md", "Read every file in `.windsurf/rules/` first.", [".windsurf/rules"]),
        ("Makefile", "\tcat .windsurf/rules/*.md", [".windsurf/rules"]),
        ("Makefile", "\tcat .windsurf/rules/team-$(NAME).md", [".windsurf/rules"]),
        ("package.json", '{"scripts": {"check": "cd .windsurf && ./check.sh"}}', [".windsurf"]),
        ("guard.py", 'open(os.path.join(".windsurf", "blocked.txt"))', [".windsurf"]),
        (".windsurf/workflows/ship.md", "Run `cd .windsurf && make`.", [".windsurf"]),
        ("README.md", "Our rules were in `.windsurf/rules/`.", []),
        ("AGENTS.md", "See docs.windsurf.com, ~/.windsurf/, .windsurfrules and .windsurf/rules/gone.md.", []),
    ],
)
def test_code_or_an_instruction_that_names_a_folder_still_needs_it(box, call, path, text, needed):
    box.rule("a", "Text.")
    box.write(path, text)
    result = exported(call)
    assert ([entry["path"] for entry in result["leftovers"]], result["safe_to_delete"]) == (needed, not needed)


@pytest.fixture
def guard(box):
    box.rule("a", "Text.")
    box.write(".windsurf/guard.sh", "exit 2\n")
    box.write(
        ".windsurf/hooks.json", json.dumps({"hooks": {"pre_run_command": [{"command": "sh .windsurf/guard.sh"}]}})
    )


def test_the_script_of_a_hook_that_was_not_asked_for_is_not_called_dispensable(call, guard):
    messages = {entry["path"]: entry["message"] for entry in exported(call)["leftovers"]}
    assert "a hook that was not carried" in messages[".windsurf/guard.sh"]


def test_a_new_rule_in_a_new_folder_does_not_take_the_migrated_guard_away(box, call, guard):
    assert exported(call, include_hooks=True)["safe_to_delete"]
    shutil.rmtree(box.workspace / ".windsurf")
    box.rule("new", "New.")
    deleted = [file["path"] for file in exported(call, include_hooks=True)["files"] if file["action"] == "delete"]
    assert (deleted, "PreToolUse" in box.read(".claude/settings.json")) == ([".claude/rules/a.md"], True)


@pytest.mark.parametrize("name", [".netrc", "prod.env", "credentials.json", "mcp.json", "server.key"])
def test_a_skills_credential_file_is_named_and_not_carried(box, call, name):
    box.write(".windsurf/skills/x/SKILL.md", "Deploy.")
    box.write(f".windsurf/skills/x/{name}", "tulipgarden")
    result = exported(call)
    assert (result["safe_to_delete"], result["leftovers"][0]["path"]) == (False, f".windsurf/skills/x/{name}")
    assert b"tulipgarden" not in box.store.read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such path")
def test_a_very_deep_tree_is_searched(box, call):
    box.rule("a", "Text.")
    folder = box.workspace
    for _ in range(1100):
        (folder := folder / "d").mkdir()
    (folder / "run.sh").write_text("cat .windsurf/rules/a.md")
    try:
        assert not exported(call)["safe_to_delete"]
        assert box.run("migrate", "--all", "--target", "claude", "--yes").returncode == 0
    finally:
        subprocess.run(["rm", "-rf", box.workspace / "d"], check=True)  # shutil.rmtree recurses.

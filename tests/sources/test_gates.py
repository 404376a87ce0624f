"""No route leads round the scope gates, and an operator can narrow them further."""

import json
import os
import shutil
from pathlib import Path

import pytest
from mcp import MCPError

from support import Refused, connect, nonzero, rule
from windsurf_context.core import files

BOTH = {"include_global": True, "include_enterprise": True}
READS = {
    "list_windsurf_rules": {"detail": "full"},
    "preview_import": {"detail": "full"},
    "get_context": {"mentions": ["@global_rules", "audit"], "query": "rule"},
    "search_context": {"query": "rule"},
    "export_context": {"target": "claude", "detail": "full", "include_memories": True},
}


@pytest.fixture(autouse=True)
def gated(box):
    box.rule("own", "A workspace rule.")
    box.write(box.home / ".devin/rules/mine.md", rule("Another GLOBAL-TEXT rule."))
    return {
        "global": box.write(box.memories / "global_rules.md", "A GLOBAL-TEXT rule."),
        "enterprise": box.write(box.system / "rules/audit.md", "An ENTERPRISE-TEXT rule."),
    }


def revealed(result):
    return {scope for scope in ("global", "enterprise") if f"{scope.upper()}-TEXT" in json.dumps(result)}


@pytest.mark.parametrize("tool", READS)
def test_each_scope_needs_its_own_argument_even_once_imported(call, tool):
    call("import_workspace", **BOTH)
    assert revealed([call(tool, **READS[tool]), call.text]) == set()
    for scope in ("global", "enterprise"):
        assert revealed(call(tool, **READS[tool], **{f"include_{scope}": True})) == {scope}


def test_gated_files_are_counted_but_not_opened(call, monkeypatch):
    opened = []
    read_bytes = files.read_bytes
    monkeypatch.setattr(files, "read_bytes", lambda path: opened.append(Path(path).name) or read_bytes(path))
    withheld = call("preview_import", memory_workspaces=["unassigned"])["withheld"]
    assert {entry["argument"]: entry["count"] for entry in withheld} == {"include_global": 2, "include_enterprise": 1}
    assert opened == ["own.md"]


def link_as_text(target, path):
    path.write_text(os.path.relpath(target, path.parent).replace(os.sep, "/"))


@pytest.mark.parametrize("scope", ["global", "enterprise"])
@pytest.mark.parametrize(
    "route", [".windsurf/rules/a.md", "AGENTS.md", ".windsurf/skills/s/notes.md", "{memories}/a.md"]
)
@pytest.mark.parametrize("link", [os.symlink, os.link, link_as_text])
def test_a_link_is_no_way_round(box, call, gated, scope, route, link):
    box.write(".windsurf/skills/s/SKILL.md", "A skill.")
    link(gated[scope], box.workspace / route.format(memories=box.memories))
    call("import_workspace", memory_workspaces=["unassigned"])
    assert revealed(box.store.read_bytes().decode("latin-1")) == set()


@pytest.mark.parametrize("workspace", ["home", "home/.devin", "home/.config/devin", "home/.codeium/windsurf", "."])
def test_the_home_folder_as_a_workspace_is_no_way_round(box, call, workspace):
    box.write(box.home / ".config/devin/AGENTS.md", "More GLOBAL-TEXT.")
    assert revealed(call("preview_import", workspace=box.root / workspace, detail="full")) == set()


def test_the_home_folder_as_a_git_root_is_no_way_round(box, call):
    box.write(box.home / ".git/HEAD", "")
    project = box.write(box.home / "code/AGENTS.md", "Its own.").parent
    box.link(project / ".windsurfrules", box.write(box.home / "diary.md", "Private."))
    sources = call("list_windsurf_rules", workspace=project, detail="full")["sources"]
    assert [source["text"] for source in sources] == ["Its own."]


def test_the_own_home_is_gated_while_another_is_read(box, monkeypatch):
    monkeypatch.setenv("WINDSURF_CONTEXT_HOME", str(box.root / "windows"))
    with connect(box) as call:
        assert revealed(call("preview_import", workspace=box.home, detail="full")) == set()


def test_an_export_is_no_way_round(box, call, gated):
    box.link(gated["global"], shutil.move(gated["global"], box.workspace / "AGENTS.md"))
    call("import_workspace")
    assert revealed(call("export_context", target="agents", write=True, detail="full")) == set()
    assert box.read("AGENTS.md") == "A GLOBAL-TEXT rule."


def test_global_rules_are_never_a_memory(box, call, gated):
    gated["global"].write_text(f"---\nworkspace: {box.workspace}\n---\nGLOBAL-TEXT")
    box.write(box.memories / "old/GLOBAL_RULES.md", "GLOBAL-TEXT")
    assert revealed(call("preview_import", memory_workspaces=["unassigned", box.home], detail="full")) == set()


def test_the_resource_and_prompts_are_no_way_round(box, call):
    box.write(box.home / ".codeium/windsurf/global_workflows/ship.md", "GLOBAL-TEXT")
    call("import_workspace", **BOTH)
    text = call.ask("read_resource", f"windsurf-context://rules/{box.workspace}").contents[0].text
    assert "A workspace rule." in text
    assert revealed(text) == set()
    with pytest.raises(MCPError, match="no imported workflow"):
        call.ask("get_prompt", "run_workflow", {"name": "ship", "workspace": str(box.workspace)})


def test_a_cursor_is_no_way_round(call, gated):
    gated["global"].write_text("GLOBAL-TEXT\n" * 5000)
    cursor = call.page("list_windsurf_rules", detail="full", include_global=True)["next_cursor"]
    with pytest.raises(Refused, match="without `cursor`"):
        call.page("list_windsurf_rules", detail="full", cursor=cursor)


def test_changing_gated_items_needs_the_argument(box, call):
    call("import_workspace", **BOTH)
    item_id = call("search_context", query="enterprise", **BOTH)["items"][0]["id"]
    before = box.live_rows()
    for tool, arguments in [
        ("undo_import", {"include_global": True}),
        ("import_workspace", {"exclude": [item_id]}),
        ("import_workspace", {"types": {item_id: "config"}}),
        ("forget_memory", {"id": item_id}),
        ("save_memory", {"id": item_id, "content": "Replaced."}),
    ]:
        with pytest.raises(Refused):
            call(tool, **arguments)
    assert box.live_rows() == before
    assert nonzero(call("undo_import", **BOTH)["counts"]) == {"remove": 4}


def test_a_global_file_may_link_anywhere(box, call, gated):
    box.link(gated["global"], shutil.move(gated["global"], box.root / "dotfiles.md"))
    sources = call("list_windsurf_rules", include_global=True, detail="full")["sources"]
    assert "A GLOBAL-TEXT rule." in [source["text"] for source in sources]


def test_the_operators_flags_hold_whatever_an_agent_asks(box, call):
    other = box.write(box.root / "shop-2/AGENTS.md", "Other.").parent
    call("import_workspace", workspace=other)
    box.link("way-out", other)
    flags = ["--root", str(box.workspace), "--forbid", "global", "--forbid", "other-memories", "--read-only"]
    with connect(box, stdio=True, flags=flags) as narrowed:
        for tool, arguments, cause in [
            ("get_context", {"workspace": other}, "outside the folders"),
            ("preview_import", {"workspace": box.workspace / "way-out"}, "outside the folders"),
            ("get_context", {"include_global": True}, "--forbid global"),
            ("preview_import", {"memory_workspaces": ["unassigned"]}, "--forbid other-memories"),
            ("import_workspace", {}, "--read-only"),
            ("undo_import", {}, "--read-only"),
            ("save_memory", {"content": "Text."}, "--read-only"),
            ("forget_memory", {"id": "abc"}, "--read-only"),
            ("export_context", {"target": "jsonl", "write": True}, "--read-only"),
        ]:
            with pytest.raises(Refused, match=cause):
                narrowed(tool, **arguments)
        assert narrowed("list_workspaces")["workspaces"] == []
        assert revealed(narrowed("preview_import", include_enterprise=True, detail="full")) == {"enterprise"}


def test_an_allowed_root_also_hides_the_parents_above_it(box):
    box.write(".git/HEAD", "")
    web = box.write("web/AGENTS.md", "Web.").parent
    with connect(box, limits={"roots": (str(web),)}) as call:
        assert [source["path"] for source in call("list_windsurf_rules", workspace=web)["sources"]] == ["AGENTS.md"]

"""The plan, importing again, and undo."""

import shutil

import pytest

from support import Refused, nonzero, paths, rule
from windsurf_context.items import build
from windsurf_context.items.classifier import Verdict
from windsurf_context.store.history import UNDO_DEPTH

STYLE = "# Naming\nUse snake_case.\n\n# Errors\nRaise early.\n\n# Logging\nLog as JSON."


@pytest.fixture
def style(box):
    return box.rule("style", STYLE)


def ids(call, **arguments):
    return {item["title"]: item["id"] for item in call("preview_import", **arguments)["items"]}


def imported(call, **arguments):
    return nonzero(call("import_workspace", **arguments)["counts"])


def served(call):
    return "\n".join(entry["text"] for entry in call("get_context")["rules"])


def test_reading_creates_no_store(box, call, style):
    for tool in ("list_windsurf_rules", "get_context", "list_workspaces", "preview_import"):
        result = call(tool)
    assert "nothing was written" in result["summary"]
    assert not box.store.parent.exists()


def test_an_import_does_what_its_preview_showed_and_keeps_provenance(box, call):
    box.rule("py", "# Naming\nUse snake_case.", "glob", globs="*.py", description="Python")
    preview = call("preview_import")
    assert call("import_workspace", plan_id=preview["plan_id"])["counts"] == preview["counts"]
    (stored,) = call("search_context", query="naming")["items"]
    assert stored.items() >= {k: v for k, v in preview["items"][0].items() if k not in ("action", "chars")}.items()
    assert (stored["workspace"], stored["lines"], stored["globs"]) == (str(box.workspace), [6, 7], ["*.py"])
    assert stored["content_hash"] and stored["imported_at"]


def test_a_second_import_changes_nothing(call, style):
    call("import_workspace")
    again = call("import_workspace")
    assert (again["import_id"], nonzero(again["counts"])) == (None, {"unchanged": 3})


def test_importing_again_is_a_diff_and_ids_survive_edits(box, call, style):
    call("import_workspace")
    before = ids(call)
    box.rule("style", "# New\nAdded.\n\n# Naming\nUse camelCase.\n\n# Logs\nLog as JSON.")
    items = {item["title"]: item for item in call("preview_import", detail="full")["items"]}
    assert {title: item["action"] for title, item in items.items()} == {
        "New": "add",
        "Naming": "update",
        "Logs": "update",
        "Errors": "remove",
    }
    assert (items["Naming"]["id"], items["Logs"]["id"]) == (before["Naming"], before["Logging"])
    assert "-Use snake_case.\n+Use camelCase." in items["Naming"]["diff"]


def test_a_changed_trigger_is_an_update(box, call, style):
    call("import_workspace")
    box.rule("style", STYLE, "manual")
    assert imported(call) == {"update": 3}
    assert served(call) == ""


def test_choices_are_remembered_after_a_rename_and_can_be_taken_back(box, call, style):
    known = ids(call)
    assert imported(call, exclude=[known["Errors"]], types={known["Naming"]: "decision"}) == {"add": 2, "excluded": 1}
    style.rename(style.with_name("conventions.md"))
    assert imported(call) == {"update": 2, "excluded": 1}
    assert ids(call) == known
    assert served(call) == "# Naming\nUse snake_case.\n\n# Logging\nLog as JSON."
    assert call("search_context", query="naming")["items"][0]["type"] == "decision"

    call("import_workspace", include=[known["Errors"]], types={known["Naming"]: None})
    assert served(call) == STYLE
    assert call("search_context", query="naming")["items"][0]["type"] == "pattern"


def test_excluding_a_path_removes_its_items_and_covers_later_sections(box, call, style):
    call("import_workspace")
    assert imported(call, exclude=[".windsurf/rules/style.md"]) == {"remove": 3}
    box.rule("style", STYLE + "\n\n# New\nAdded.")
    assert imported(call) == {"excluded": 4}
    assert imported(call, include=[".windsurf/rules/style.md"]) == {"add": 4}


@pytest.mark.parametrize("never", ["## Never", "Never\n-----"])
@pytest.mark.parametrize("first_child", ["\n### Secrets\nCommit keys.", "\nAll of this is banned."])
def test_an_excluded_item_leaves_the_heading_that_later_items_stand_under(box, call, never, first_child):
    box.rule("a", f"## Always\nRun tests.\n\n{never}{first_child}\n\n### History\nForce-push.")
    call("import_workspace", exclude=[call("preview_import")["items"][1]["id"]])
    expected = f"## Always\nRun tests.\n\n{never}\n\n### History\nForce-push."
    assert served(call) == expected
    call("export_context", target="claude", write=True)
    assert expected in box.read(".claude/rules/a.md")
    call("import_workspace", exclude=[call("preview_import")["items"][2]["id"]])
    assert served(call) == "## Always\nRun tests."


@pytest.mark.parametrize(
    "files",
    [
        {"style": "# Title\n" + STYLE.replace("# ", "## ").replace("early", "early, always")},
        {"a": "# Naming\nUse snake_case.", "b": "# Errors\nRaise early.", "c": "# Logging\nLog as JSON."},
        {"style": "# Fresh\nUnrelated.", "renamed": STYLE},
    ],
    ids=["new title and an edit", "split", "renamed, and the name reused"],
)
def test_an_exclusion_follows_its_section(box, call, style, files):
    call("import_workspace", exclude=[ids(call)["Errors"]])
    style.unlink()
    for name, text in files.items():
        box.rule(name, text)
    call("import_workspace")
    assert ("Raise early" in served(call), "Log as JSON" in served(call)) == (False, True)


def test_one_shared_section_is_not_a_rename(box, call):
    box.rule("api", "# Language\nAnswer in English.\n\n# API\nNever break v1.")
    call("import_workspace")
    shutil.rmtree(box.workspace / ".windsurf")
    box.write("docs/AGENTS.md", "# Language\nAnswer in English.\n\n# Docs\nBe brief.")
    assert imported(call) == {"add": 2, "missing": 2}


def test_a_skill_keeps_its_copy_of_a_file_that_cannot_be_read(box, call):
    box.write(".windsurf/skills/s/SKILL.md", "Run it.")
    script = box.write(".windsurf/skills/s/run.sh", "ls")
    call("import_workspace")
    before = box.live_rows()
    script.unlink()
    box.link(script, "nowhere")
    assert (imported(call), box.live_rows()) == ({"unchanged": 1}, before)


def test_a_deleted_sub_folder_of_rules_stops_applying_whatever_its_name(box, call):
    folder = box.rule("workflows/a", "Text.").parent
    box.rule("other", "Other.", "manual")
    call("import_workspace")
    shutil.rmtree(folder)
    call("import_workspace")
    assert served(call) == ""


def test_a_better_classifier_never_overrides_a_correction(box, call, style, monkeypatch):
    call("import_workspace", types={ids(call)["Naming"]: "decision"})
    monkeypatch.setattr(build, "classify", lambda *args, **kwargs: Verdict("config", 0.99, "a better model"))
    box.rule("style", STYLE + " Always.")
    call("import_workspace")
    types = {item["title"]: item["type"] for item in call("search_context", query="naming errors")["items"]}
    assert types == {"Naming": "decision", "Errors": "config"}


@pytest.mark.parametrize("choice", [{"exclude": ["nope.md"]}, {"include": ["abc"]}, {"types": {"abc": "config"}}])
def test_a_choice_that_names_nothing_is_refused(box, call, style, choice):
    with pytest.raises(Refused, match="no item or source"):
        call("import_workspace", **choice)
    assert box.live_rows() == []


def test_deleting_the_windsurf_folder_loses_nothing_until_prune(box, call, style):
    call("import_workspace")
    shutil.rmtree(box.workspace / ".windsurf")
    assert imported(call) == {"missing": 3}
    assert "still served" in call.text
    assert served(call) == STYLE
    assert not call("get_context")["stale"]
    assert imported(call, prune=True) == {"remove": 3}
    assert box.live_rows() == []


def test_a_rule_deleted_on_purpose_stops_applying_until_it_is_back(box, call, style):
    box.rule("other", "Other.", "manual")
    call("import_workspace")
    style.unlink()
    assert imported(call) == {"missing": 3, "unchanged": 1}
    assert "no longer served" in call.text
    assert served(call) == ""
    box.rule("style", STYLE)
    call("import_workspace")
    assert served(call) == STYLE


def test_an_unreadable_file_or_an_unasked_scope_causes_no_removal(box, call, style):
    box.write(box.memories / "global_rules.md", "Answer briefly.")
    call("import_workspace", include_global=True)
    before = box.live_rows()
    style.write_bytes(b"caf\xe9")
    assert call("import_workspace", prune=True)["import_id"] is None
    assert box.live_rows() == before


@pytest.mark.parametrize("change", ["file", "arguments", "store"])
def test_a_plan_that_is_no_longer_the_one_shown_is_refused(box, call, style, change):
    plan_id = call("preview_import")["plan_id"]
    arguments = {"exclude": [ids(call)["Errors"]]}
    if change == "file":
        box.rule("style", STYLE + " Always.")
    elif change == "store":
        call("import_workspace", **arguments)
    before = box.live_rows()
    with pytest.raises(Refused, match="out of date"):
        call("import_workspace", plan_id=plan_id, **arguments if change == "arguments" else {})
    assert box.live_rows() == before


def test_undo_steps_back_through_imports_with_their_choices(box, call, style):
    call("import_workspace")
    first = box.live_rows()
    box.rule("style", STYLE.replace("JSON", "text"))
    call("import_workspace", exclude=[ids(call)["Errors"]])
    assert nonzero(call("undo_import")["counts"]) == {"add": 1, "update": 1, "unchanged": 1}
    assert box.live_rows() == first
    call("undo_import")
    assert box.live_rows() == []
    with pytest.raises(Refused, match="no import to undo"):
        call("undo_import")


def test_undo_also_restores_a_file_whose_items_are_all_excluded(box, call, style):
    call("import_workspace", exclude=[".windsurf/rules/style.md"])
    before = box.live_rows()
    box.rule("style", STYLE, "manual")
    box.rule("other", "Other.")
    call("import_workspace")
    call("undo_import")
    assert box.live_rows() == before


def test_a_new_order_of_sections_is_an_import_that_can_be_undone(box, call, style):
    call("import_workspace")
    reordered = "\n\n".join(reversed(STYLE.split("\n\n")))
    box.rule("style", reordered)
    call("import_workspace")
    assert served(call) == reordered
    call("undo_import")
    assert served(call) == STYLE


def test_an_older_import_is_undone_only_if_no_later_one_changed_its_items(box, call, style):
    first = call("import_workspace")["import_id"]
    box.rule("other", "Other.")
    second = call("import_workspace")["import_id"]
    box.rule("style", "Rewritten.")
    third = call("import_workspace")["import_id"]
    with pytest.raises(Refused, match=f"Undo import {third} first"):
        call("undo_import", import_id=first)
    call("undo_import", import_id=second)
    assert paths(call("get_context")["rules"]) == [".windsurf/rules/style.md"]


def test_one_workspace_cannot_undo_anothers_import(box, call, style):
    import_id = call("import_workspace")["import_id"]
    with pytest.raises(Refused, match="has no import"):
        call("undo_import", workspace=box.system, import_id=import_id)


def test_undo_history_is_bounded(box, call):
    for version in range(UNDO_DEPTH + 2):
        box.rule("a", f"Version {version}.")
        call("import_workspace")
    assert b"Version 0." not in box.store.read_bytes()
    for _ in range(UNDO_DEPTH):
        call("undo_import")
    assert served(call) == "Version 1."
    with pytest.raises(Refused, match="no import to undo"):
        call("undo_import")


def test_global_items_are_stored_once_for_all_workspaces(box, call):
    box.write(box.memories / "global_rules.md", "Answer briefly.")
    other = box.write(box.root / "blog/.windsurf/rules/a.md", rule("Blog.")).parents[2]
    assert imported(call, include_global=True) == {"add": 1}
    assert imported(call, workspace=other, include_global=True) == {"add": 1, "unchanged": 1}

"""From the import to the verdict on Windsurf's folder, without leaving the page."""

import pytest
from mcp.types import ElicitResult
from playwright.sync_api import expect

HOOKS = '{"hooks": {"pre_run_command": [{"command": "python3 .windsurf/guard.py"}]}}'


@pytest.fixture
def imported(app):
    app.open()
    expect(app["#export"]).to_be_hidden()
    app.press("#import")
    return app


def fold(app, words):
    return app["#export-lists > details"].filter(has=app["summary"].filter(has_text=words))


def test_an_export_is_shown_then_written_and_ends_with_the_verdict(app, box):
    box.write(".windsurf/workflows/ship.md", "---\ndescription: Ship\n---\n// turbo\n1. Run `sh .windsurf/ship.sh`.")
    box.write(".windsurf/ship.sh", "echo shipped")
    before = box.files()
    app.open()
    app.press("#import")
    app.press("#target-claude")
    app[".file summary"].filter(has_text="money.md").click()
    expect(fold(app, "Files to write")).to_contain_text("+Keep amounts in whole cents")
    for words, detail in [("Repairs", ".windsurf/ship.sh"), ("Losses", "turbo")]:
        fold(app, words).locator("summary").click()
        expect(fold(app, words)).to_contain_text(detail)
    expect(app["#verdict"]).to_be_hidden()
    assert box.files() == before

    app.press("#write")
    expect(app["#export-status"]).to_have_text("Written for Claude Code.")
    expect(app["#verdict"]).to_contain_text("You can delete .windsurf/.")
    expect(app["#write"]).to_be_disabled()
    assert "whole cents" in box.read(".claude/rules/money.md")
    app.told("exported for claude")


def test_hooks_are_left_over_until_they_are_switched_on_and_agreed_to(start_app, box):
    box.write(".windsurf/hooks.json", HOOKS)
    box.write(".windsurf/guard.py", "print('guarding')")
    answers = iter([ElicitResult(action="decline"), ElicitResult(action="accept", content={"confirm": True})])

    async def ask(context, params):
        return next(answers)

    app = start_app(elicitation_callback=ask)
    app.open()
    app.press("#import")
    app.press("#target-claude")
    app.press("#write")
    expect(fold(app, "Leftovers")).to_contain_text(".windsurf/hooks.json")
    expect(app["#verdict"]).to_contain_text("Keep .windsurf/ for now.")

    app.flip("Hooks")
    expect(fold(app, "Commands")).to_contain_text("guard.py")
    app.press("#write")
    expect(app["#problem"]).to_contain_text("You declined")
    expect(app["main"]).not_to_contain_text("include_hooks")
    assert not (box.workspace / ".claude/settings.json").exists()
    app.press("#write")
    expect(app["#verdict"]).to_contain_text("You can delete .windsurf/.")
    assert "PreToolUse" in box.read(".claude/settings.json")


def test_several_agents_are_written_together_even_if_the_reply_is_lost(imported, box):
    imported.press("#target-cursor")
    imported.press("#target-codex")
    imported.befall(export_context=[None, "lose reply"])
    imported.press("#write")
    expect(imported["#export-status"]).to_have_text("Written for Cursor and Codex.")
    expect(imported["#problem"]).to_be_empty()
    assert "whole cents" in box.read("AGENTS.md")


def test_what_was_not_shown_is_not_written(imported, box):
    imported.press("#target-claude")
    box.write(".claude/rules/money.md", "My own.")
    imported.press("#write")
    expect(imported["#problem"]).to_contain_text("nothing was written")
    expect(fold(imported, "In conflict")).to_contain_text(".claude/rules/money.md")
    assert not (box.workspace / ".claude/skills").exists()
    imported.press("#write")
    expect(imported["#verdict"]).to_contain_text("Keep .windsurf/ for now.")
    assert box.read(".claude/rules/money.md") == "My own."


def test_refresh_brings_the_verdict_up_to_date(imported, box):
    imported.press("#target-claude")
    imported.press("#write")
    expect(imported["#verdict"]).to_contain_text("You can delete")
    box.write("Makefile", "seed:\n\tcat .windsurf/skills/seed-catalogue/books.csv\n")
    imported.press("#refresh")
    expect(imported["#verdict"]).to_contain_text("Keep .windsurf/ for now.")
    expect(fold(imported, "Leftovers")).to_contain_text("Makefile")


def test_an_undo_takes_the_export_off_the_page(imported):
    imported.press("#target-claude")
    imported.press("#undo")
    expect(imported["#export"]).to_be_hidden()
    imported.press("#redo")
    expect(imported["#target-claude"]).to_have_attribute("aria-pressed", "false")

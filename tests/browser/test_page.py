"""The preview page in real Chromium, behind the official AppBridge, on the real stdio server."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support import PROJECT, connect

HOST = Path(__file__).parent / "node_modules/.built/host.js"
BROWSERS = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and HOST.exists()):
        message = "the page's tests need Chromium on PATH and their host built: see docs/development.md"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(message)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


class App:
    def __init__(self, page, call):
        self.page, self.call = page, call
        self.frame = page.frame_locator("iframe")

    def open(self, theme="light", **arguments):
        tool = next(tool for tool in self.call.ask("list_tools").tools if tool.name == "preview_import")
        html = self.call.ask("read_resource", tool.meta["ui"]["resourceUri"]).contents[0].text
        result = self.forward("preview_import", json.dumps(arguments))
        self.page.evaluate("(a) => showApp(...a)", [html, arguments, result, theme])

    def forward(self, name, arguments):
        result = self.call.ask("call_tool", name, json.loads(arguments))
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    def __getitem__(self, selector):
        return self.frame.locator(selector)

    def row(self, title):
        return self[".item"].filter(has=self.frame.get_by_role("button", name=title, exact=True))

    def told(self, words):
        self.page.wait_for_function("(words) => modelContext.at(-1)?.includes(words)", arg=words)


@pytest.fixture
def app(browser, box, monkeypatch):
    shutil.copytree(PROJECT / "examples/bookshop", box.workspace, dirs_exist_ok=True)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(box.workspace))
    page = browser.new_page(viewport={"width": 760, "height": 900}, device_scale_factor=2)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with connect(box, stdio=True) as call:
        app = App(page, call)
        page.expose_function("callTool", app.forward)
        page.set_content("<!doctype html><body></body>")
        page.add_script_tag(path=HOST)
        yield app
        page.close()
    assert errors == []


def test_untick_retype_import_and_undo(app, box):
    app.open()
    app.row("Styling").get_by_role("checkbox").uncheck()
    app.row("Money").get_by_role("combobox").select_option("decision")
    expect(app["#counts"]).to_have_text("12 to add1 excluded")
    app.told("has not imported")
    assert not box.store.exists()

    app["#import"].click()
    expect(app["#status"]).to_contain_text("Imported")
    app.told("pressed Import")
    assert app.call("search_context", query="hex")["items"] == []
    assert app.call("search_context", query="cents")["items"][0]["type"] == "decision"

    app["#undo"].click()
    expect(app["#status"]).to_contain_text("Undone")
    app.told("pressed Undo")
    assert box.live_rows() == []


@pytest.mark.parametrize("edited", [False, True])
def test_a_stale_plan_is_refused_and_can_be_refreshed(app, box, edited):
    app.open()
    expect(app["#import"]).to_be_enabled()
    if edited:
        app.row("Styling").get_by_role("checkbox").uncheck()
    box.rule("late", "# Added later\nNobody saw this.")
    app["#import"].click()
    expect(app["#problem"]).to_contain_text("changed since this preview")
    expect(app["#import"]).to_be_disabled()
    assert box.live_rows() == []
    app["#refresh"].click()
    expect(app.row("Added later")).to_be_visible()
    expect(app["#import"]).to_have_text(f"Import {14 - edited} items")


def test_markup_in_a_rule_is_only_text(app, box):
    markup = "<img src=x onerror=document.title=1></script><b>bold"
    box.rule("<b>evil", f"# A {markup} B\n{markup}", "glob", globs="<i>*.ts", description=markup)
    box.rule("odd", "Text.", "<u>")
    app.open()
    app[".title"].filter(has_text="onerror").click()
    expect(app["pre"]).to_contain_text(markup)
    expect(app[".source"].filter(has_text="<b>evil")).to_contain_text(markup)
    expect(app["#attention"]).to_contain_text("<u>")
    assert app["main"].locator("img, b, i, u, script").count() == 0


def test_an_update_expands_to_its_diff(app, box):
    app.call("import_workspace")
    box.write("web/AGENTS.md", "# Storefront\n\nUse large buttons.\n")
    app.open()
    app.row("Storefront").get_by_role("button").click()
    expect(app["pre .add"]).to_have_text("+Use large buttons.")
    expect(app["#import"]).to_have_text("Import 1 change")


def test_global_rules_come_only_with_their_switch(app, box):
    box.write(box.memories / "global_rules.md", "# Tone\nAnswer briefly.")
    app.open()
    expect(app["#attention"]).to_contain_text("1 global file")
    expect(app.row("Tone")).to_have_count(0)
    app.frame.get_by_role("switch", name="Global rules").check()
    app.row("Tone").get_by_role("checkbox").uncheck()
    app.frame.get_by_role("switch", name="Global rules").uncheck()
    expect(app.row("Tone")).to_have_count(0)
    app["#import"].click()
    expect(app["#status"]).to_contain_text("Imported")
    assert all(owner for owner, *_ in box.live_rows())


def test_it_works_by_keyboard_at_400_pixels(app, box):
    app.page.set_viewport_size({"width": 400, "height": 900})
    app.open()
    app["#filter"].press_sequentially("styling")
    expect(app[".item"]).to_have_count(1)
    for key in ["Tab", "Tab", "Tab", "Space", "Tab", "Enter"]:
        app.page.keyboard.press(key)
    expect(app["pre"]).to_contain_text("design tokens")
    assert app["html"].evaluate("(page) => page.scrollWidth") <= 400
    for key in ["Tab", "Tab", "Enter"]:
        app.page.keyboard.press(key)
    expect(app["#counts"]).to_have_text("12 added1 excluded")
    expect(app["#undo"]).to_be_focused()


def test_it_follows_the_hosts_theme(app):
    app.open(theme="dark")
    expect(app["body"]).to_have_css("background-color", "rgb(28, 29, 32)")
    app.page.evaluate("bridge.setHostContext({theme: 'light'})")
    expect(app["body"]).to_have_css("background-color", "rgb(255, 255, 255)")


def test_two_thousand_items_are_all_there_but_not_all_drawn(app, box):
    for file in range(100):
        box.rule(f"many-{file}", "\n".join(f"# Topic {file}x{n}y\nKeep it short." for n in range(20)))
    app.open()
    expect(app["#import"]).to_have_text("Import 2,013 items")
    assert app[".item"].count() < 200
    app["#filter"].fill("99x19y")
    expect(app[".item"]).to_have_count(1)


def test_an_empty_workspace_says_so(app, box):
    app.open(workspace=str(box.system))
    expect(app["#nothing"]).to_contain_text("Nothing to import")
    expect(app["#import"]).to_be_disabled()


def test_an_error_is_shown_as_it_is(app, box):
    app.open(workspace=str(box.root / "absent"))
    expect(app["#problem"]).to_contain_text("does not exist")
    expect(app["#plan"]).to_be_hidden()

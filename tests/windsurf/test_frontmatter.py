"""Frontmatter and files as people really write and save them."""

import pytest

from support import rule


@pytest.fixture
def read(box, call):
    def read(content):
        box.write(".windsurf/rules/a.md", content)
        (source,) = call("list_windsurf_rules", detail="full")["sources"]
        return source | {"codes": [warning["code"] for warning in source["warnings"]]}

    return read


@pytest.mark.parametrize(
    "line",
    [
        "globs: *.ts, src/**/*.{js,jsx}",
        'globs: "*.ts,src/**/*.{js,jsx}"',
        "globs: '*.ts', 'src/**/*.{js,jsx}'",
        "globs: [*.ts, src/**/*.{js,jsx}]",
        'globs: ["*.ts", "src/**/*.{js,jsx}"]  # sources',
        'globs: [\n  "*.ts",\n  "src/**/*.{js,jsx}",\n]',
        'globs:\n  - *.ts\n  - "src/**/*.{js,jsx}"',
        "globs:\n- '*.ts'\n- src/**/*.{js,jsx}",
        "globs:\n- '*.ts'\n# the front end\n- src/**/*.{js,jsx}",
        "globs: >-\n  *.ts\n  src/**/*.{js,jsx}",
        "globs: *.ts, src/**/*.{js,jsx}\nlast updated: 2025",
        "glob: *.ts,src/**/*.{js,jsx},",
        "Globs:*.ts,  src/**/*.{js,jsx}  ",
    ],
)
def test_globs_become_a_list_however_they_are_written(read, line):
    source = read(f"---\ntrigger: glob\n{line}\n---\nBody.\n")
    assert (source["globs"], source["codes"], source["text"]) == (["*.ts", "src/**/*.{js,jsx}"], [], "Body.")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((text, text) for text in ("Use when: x", "See ticket #12", "no", "1.10", "2025-01-01", "[draft] x", "*y")),
        ('"Quoted: yes"', "Quoted: yes"),
        ('"Fast" means 50 ms', '"Fast" means 50 ms'),
        ("'It''s here'", "It's here"),
        (">\n  Two\n  lines", "Two lines"),
    ],
)
def test_a_description_is_the_text_as_typed(read, typed, meant):
    assert read(rule("Body.", "model_decision", description=typed))["description"] == meant


@pytest.mark.parametrize(
    ("header", "trigger", "codes"),
    [
        ("Trigger: Always_On", "always_on", []),
        ("trigger always_on", "always_on", []),
        ("trigger: always  # for now", "always_on", []),
        ('trigger: "agent"\ndescription: x', "model_decision", []),
        ("description: x\n---\n---\ntrigger: always_on\ndescription: y", "always_on", []),
        ("description: x", "manual", ["no_trigger"]),
        ("trigger: on_test", "manual", ["unknown_trigger"]),
        ("alwaysApply: true", "always_on", ["cursor_keys"]),
        ("globs: *.py\nalwaysApply: false", "glob", ["cursor_keys"]),
        ("trigger: manual\nglobs: *.py", "manual", ["unused_globs"]),
        ("trigger: glob\nglobs:", "glob", ["no_globs"]),
        ("trigger: glob\nglobs: *.ts?(x)", "glob", ["unsupported_glob"]),
        *(
            (f"trigger: glob\nglobs: {globs}", "glob", ["unsupported_glob"])
            for globs in ("*.ts *.tsx", "*.ts;*.tsx", "*.py，*.ts", "`*.ts`", "“*.ts”", "*.ts #c", "/Users/me/shop/**")
        ),
        ("trigger: glob\nglobs: my docs/**, *.{ts, tsx}, {*.js, *.jsx}", "glob", []),
        ("trigger: model_decision", "model_decision", ["no_description"]),
    ],
)
def test_triggers_and_their_warnings(read, header, trigger, codes):
    source = read(f"---\n{header}\n---\nBody.\n")
    assert (source["trigger"], source["codes"], source["text"]) == (trigger, codes, "Body.")


def test_an_invented_trigger_is_kept_as_declared(read):
    assert read(rule("Body.", "on_test"))["declared_trigger"] == "on_test"


@pytest.mark.parametrize("text", ["Top.\n\n---\n\nMiddle.\n\n---\n\nEnd.", "---\n# Title\n\nSome prose.\n---\nEnd."])
def test_rulers_are_body_text(read, text):
    assert read(text)["text"] == text


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("trigger: always_on\n\n", "# Style\nUse tabs."),
        ("trigger: always_on\n\n", "# Rules\n\nIMPORTANT: never push to main\n\n---\n\nMore."),
        ("trigger: always_on\ndescription: Style\n", "Use tabs."),
        ("description: Style\n\ntrigger: always_on\n", "Use tabs everywhere.\n---\nMore."),
    ],
)
def test_frontmatter_that_is_never_closed_loses_no_text(read, header, body):
    source = read(f"---\n{header}{body}\n")
    assert (source["trigger"], source["codes"], source["text"]) == ("always_on", ["frontmatter"], body)


def test_labels_between_rulers_are_body_text(read):
    body = "---\n# Project\nName: Shop\nIMPORTANT: never push to main\n---\nMore."
    assert read(body)["text"] == read(rule(body))["text"] == body


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace(": ", ":\u00a0"),
        lambda text: "\n\n" + text,
        str.rstrip,
    ],
    ids=["BOM", "CRLF", "CR", "trailing spaces", "no-break spaces", "blank lines above", "no last newline"],
)
def test_a_file_as_people_save_it_gives_the_same_items(box, call, save):
    def items(text):
        box.write(".windsurf/rules/a.md", text)
        found = call("preview_import", detail="full")["items"]
        return [(i["id"], i["title"], i["type"], i["trigger"], i["globs"], i["text"].split()) for i in found]

    clean = rule("# Café\n\nNever:\n\n- use floats\n\n# Setup\n\nRun `make`.", "glob", globs="*.py, *.pyi")
    assert items(save(clean)) == items(clean)

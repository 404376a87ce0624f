"""Frontmatter and files as people really write and save them."""

import pytest

from support import TOKEN, rule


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
        ("trigger: always_on\nfor all of us\ndescription: x", "always_on", ["frontmatter"]),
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


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("\n---\ndescription: x\ntrigger: on_test\n---\nBody.", "unknown_trigger", 4),
        ("---\ndescription: x\n---\n\n---\ntrigger: glob\nglob: *.ts?(x)\n---\nBody.", "unsupported_glob", 7),
        ("---\ntrigger: glob\nglobs: [*.ts, *.js\n---\nBody.", "unsupported_glob", 3),
        ("---\ntrigger: manual\nglobs: *.ts\n---\nBody.", "unused_globs", 3),
        ("---\ntrigger: always_on\ndescription: x\n\nBody.", "frontmatter", 4),
        ("---\nowner: me\nfor all\ntrigger: always_on\n---\nBody.", "frontmatter", 3),
        ("---\ntrigger: manual\nowner: me\ntrigger: always_on\n---\nBody.", "frontmatter", 4),
        ("---\ntrigger: manual\n---\n# Title\n---\ntrigger: always_on\n---\nBody.", "frontmatter", 5),
    ],
)
def test_a_fault_in_the_frontmatter_is_named_with_its_line(read, text, code, line):
    (warning,) = read(text)["warnings"]
    assert (warning["code"], warning["message"].partition(":")[0]) == (code, f"Line {line}")


@pytest.mark.parametrize(
    ("below", "advice"), [("for all\n---\nBody.", "is not `key: value`"), ("Body.\n\n---\nMore.", "no closing `---`")]
)
def test_a_stray_last_line_is_told_from_a_missing_fence_and_its_text_is_kept(read, below, advice):
    source = read(f"---\ntrigger: always_on\n{below}")
    (warning,) = source["warnings"]
    assert (warning["message"][:7], advice in warning["message"], source["text"]) == ("Line 3:", True, below)


def test_a_banner_above_the_frontmatter_is_named_and_widens_nothing(read):
    source = read("<!-- Generated. Do not edit. -->\n\n" + rule("Body."))
    assert (source["trigger"], source["codes"]) == ("manual", ["frontmatter", "no_trigger"])
    assert source["warnings"][0]["message"].startswith("Line 3: This frontmatter is read as plain text")


def test_an_example_of_frontmatter_is_no_banner(read):
    assert read(rule(f"Start each rule like this:\n\n```\n{rule('Text.')}```"))["codes"] == []


def test_globs_that_look_like_yaml_aliases_are_globs(read):
    globs = [f"p{number}/*test.go" for number in range(17)]
    assert read(rule("Body.", "glob", description="R&test", globs=", ".join(globs)))["globs"] == globs


@pytest.mark.parametrize("header", ['trigger: "x{}"', 'trigger: glob\nglobs: ["*.ts;{}"]', 'description: "{}"'])
@pytest.mark.parametrize(
    ("escaped", "raw"), [("\\e[2J", "\x1b"), ("\\u202e", "\u202e"), (" \\x67" + TOKEN[1:], TOKEN[:20])]
)
def test_what_an_escape_spells_is_screened_before_it_is_shown(read, header, escaped, raw):
    source = read(f"---\n{header.format(escaped)}\n---\nBody.")
    shown = [source.get("declared_trigger") or "", source.get("description", ""), *source.get("globs", [])]
    assert raw not in "".join(shown + [warning["message"] for warning in source["warnings"]])
    assert {"secret", "hidden_text"} & set(source["codes"])


@pytest.mark.parametrize(
    ("line", "trigger"),
    [
        ("triggers: [user]", "manual"),
        ("triggers:\n  - User", "manual"),
        ("disable-model-invocation: true", "manual"),
        ("triggers: [user, model]", "model_decision"),
        ("triggers: [deploy, ship]", "model_decision"),
    ],
)
def test_a_skill_that_only_the_user_starts_is_manual(box, call, line, trigger):
    box.write(".devin/skills/deploy-prod/SKILL.md", f"---\ndescription: Deploys.\n{line}\n---\nDeploy.")
    assert [source["trigger"] for source in call("list_windsurf_rules")["sources"]] == [trigger]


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
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace(": ", ":\u00a0"),
        lambda text: "\n\n" + text,
        str.rstrip,
    ],
    ids=[
        "BOM",
        "UTF-16",
        "UTF-16 BE",
        "CRLF",
        "CR",
        "trailing spaces",
        "no-break spaces",
        "blank lines above",
        "no last newline",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_items(box, call, save):
    def items(text):
        box.write(".windsurf/rules/a.md", text)
        found = call("preview_import", detail="full")["items"]
        return [(i["id"], i["title"], i["type"], i["trigger"], i["globs"], i["text"].split()) for i in found]

    clean = rule("# Café\n\nNever:\n\n- use floats\n\n# Setup\n\nRun `make`.", "glob", globs="*.py, *.pyi")
    assert items(save(clean)) == items(clean)

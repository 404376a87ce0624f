"""What holds for any input. HYPOTHESIS_PROFILE=fuzz searches for longer."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exported import globs_of, target_matches
from support import rule
from windsurf_context.core.files import Refusal
from windsurf_context.items.split import split
from windsurf_context.sources.memories import memory_source
from windsurf_context.windsurf import frontmatter, globs
from windsurf_context.windsurf.memory_formats import parse_memories
from windsurf_context.windsurf.triggers import read_keys, rule_activation

through_a_client = settings(max_examples=settings().max_examples // 8)


def made_of(*pieces, most=30, noise=True):
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece, piece, st.text(max_size=3)) if noise else piece, max_size=most).map("".join)


HEADERS = made_of(
    *("---\n", "\n", "\n", "trigger", "globs:", "description: ", "glob", ": ", " ", "  - ", "*.ts", "&a", "*a"),
    *("\\x", "\\U", *"\"'[]{},#|>!\\"),
)
MARKDOWN = made_of(
    *("\n", "\n", "\n\n", "# A", "## B", "```", "---", "===", "- x", "    ", "> ", "Never:", "Text.", "|a|b|"),
    *("<r>", "</r>", "<!--", "-->", "\f", "\u2028", "\u00a0", "long " * 900),
)
GLOBS = made_of("**", "..", "a", ".ts", "{1..3}", "[a-", *"*?/{},[]!^\\()- ", most=12)


@given(HEADERS, MARKDOWN)
def test_the_frontmatter_reader_never_raises_and_the_body_is_the_rest_of_the_file(header, body):
    text = f"---\n{header}\n---\n{body}"
    with suppress(Refusal):
        document = frontmatter.parse(text)
        assert text.endswith(document.body)
        assert document.body in ("", "\n".join(text.split("\n")[document.body_line - 1 :]))
        rule_activation(read_keys(document), "workspace")


@given(MARKDOWN)
def test_the_frontmatter_reader_loses_no_body_text(body):
    assert frontmatter.parse(f"---\ntrigger: manual\n---\nText.\n{body}").body == f"Text.\n{body}"
    assert frontmatter.parse(f"Text.\n{body}").body == f"Text.\n{body}"


@given(MARKDOWN)
def test_splitting_keeps_each_line_once_and_in_order(text):
    lines = text.replace("\r", "").split("\n")
    kept = [line for section in split(lines) for line in lines[section.first : section.last + 1]]
    assert list(filter(str.strip, kept)) == list(filter(str.strip, lines))


@given(st.lists(GLOBS, max_size=3), st.sampled_from(["", "web", ".."]))
def test_any_glob_is_matched_or_refused(written, directory):
    with suppress(Refusal):
        patterns = globs.workspace_patterns(tuple(written), directory, "/repo/shop")
        matches_outside = globs.matches(patterns, ("api", "a.ts"))
        assert not (directory == "web" and matches_outside)


JSON = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["Id", "title", "Content", "Tags", "CorpusNames", "x"]), inner)
    ),
)


@given(st.sampled_from(["a.json", "a.jsonl", "a.md"]), JSON.map(json.dumps) | HEADERS)
def test_any_memory_file_is_read_or_refused(name, text):
    with suppress(Refusal):
        for record in parse_memories(name, text):
            assert memory_source("/shop", name, record, "key").body.strip()


SECTIONS = st.lists(st.sampled_from(["# A\nOne.", "# A\nTwo.", "# B\nOne.", "## C\nThree.", "Loose."]), max_size=4)
FILES = st.dictionaries(
    st.sampled_from([".windsurf/rules/a.md", ".windsurf/rules/b.md", ".devin/rules/a.md", "AGENTS.md"]),
    st.builds(rule, SECTIONS.map("\n\n".join), st.sampled_from(["always_on", "manual"])),
)


def start_afresh(box, files):
    shutil.rmtree(box.workspace)
    box.workspace.mkdir()
    for path, text in files.items():
        box.write(path, text)


@through_a_client
@given(st.lists(st.tuples(FILES, st.booleans(), st.sets(st.integers(0, 5), max_size=2)), min_size=1, max_size=4))
def test_importing_twice_equals_importing_once_and_undo_restores_the_store(box, call, history):
    box.store.unlink(missing_ok=True)
    earlier = []
    for files, prune, excluded in history:
        start_afresh(box, files)
        before = box.live_rows()
        exclude = [item["id"] for index, item in enumerate(call("preview_import")["items"]) if index in excluded]
        if call("import_workspace", prune=prune, exclude=exclude)["import_id"]:
            earlier.append(before)
        once = box.live_rows()
        assert call("import_workspace", prune=prune)["import_id"] is None
        assert box.live_rows() == once
    for before in reversed(earlier):
        call("undo_import")
        assert box.live_rows() == before


SEGMENTS = [
    "src",
    "web",
    "*",
    "**",
    "[id]",
    "(g)",
    "{src,web}",
    "a b",
    "#x",
    "*.ts",
    ".ts",
    "*.{ts,js}",
    "a.ts",
    "?.js",
]
PATTERNS = st.builds(
    lambda start, segments, end: start + "/".join(segments) + end,
    st.sampled_from(["", "", "", "!", "./", "/"]),
    st.lists(st.sampled_from(SEGMENTS), min_size=1, max_size=3),
    st.sampled_from(["", "", "", "/"]),
)
FOLDERS = ["", "src/", "web/", "[id]/", "i/", "(g)/", "a b/", "#x/"]
TREE = sorted({a + b + name for a in FOLDERS for b in FOLDERS for name in ("a.ts", "b.js", ".ts", "src", "src/a.ts")})


@pytest.mark.parametrize("target", ["claude", "cursor", "copilot"])
@through_a_client
@given(st.lists(PATTERNS, min_size=1, max_size=3), st.sampled_from(["", "web", "[id]"]))
def test_an_exported_glob_matches_the_same_files_or_fewer_with_a_loss(box, call, target, written, directory):
    box.store.unlink(missing_ok=True)
    start_afresh(box, {f"./{directory}/.windsurf/rules/a.md": rule("Text.", "glob", globs=json.dumps(written))})
    call("import_workspace")
    result = call("export_context", target=target, write=True)
    exported = globs_of(box.read(result["files"][0]["path"]), target)
    patterns = globs.workspace_patterns(tuple(written), directory, str(box.workspace))
    ours = {file for file in TREE if globs.matches(patterns, globs.split_path(file))}
    theirs = {file for file in TREE if target_matches(exported, file)}
    assert theirs == ours or (theirs < ours and result["losses"])

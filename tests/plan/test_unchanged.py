"""A file whose text is as it was imported is not screened or parsed again. That must never show."""

import os

from support import TOKEN, rule
from windsurf_context.core import screen
from windsurf_context.sources import reader


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(box, call):
    file = box.rule("style", "Use tabs.")
    call("import_workspace")
    status = file.stat()
    file.write_text(rule("Use bats."), newline="")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert [(item["action"], item["text"]) for item in call("preview_import", detail="full")["items"]] == [
        ("update", "Use bats.")
    ]


def test_the_screening_of_a_new_release_reaches_a_file_that_has_not_changed(box, call, monkeypatch):
    box.rule("ci", f"Use {TOKEN}.")
    with monkeypatch.context() as earlier:
        earlier.setattr(screen, "redact", lambda text: (text, []))
        earlier.setattr(reader, "__version__", "0.0.1")
        call("import_workspace")
    (item,) = call("preview_import", detail="full")["items"]
    assert (item["action"], item["text"]) == ("update", "Use [REDACTED].")


def test_the_warnings_of_an_unchanged_file_follow_the_other_files(box, call):
    box.write("src/app.py", "")
    box.rule("db", "\n# One\nText.\n\n\n# Two\nRead `src/schema.sql` first.", "glob", globs="*.sql")
    first = call("preview_import")["warnings"]
    assert [warning["code"] for warning in first] == ["matches_nothing", "dead_path"]
    call("import_workspace")
    assert call("preview_import")["warnings"] == first
    box.write("src/schema.sql", "")
    assert call("preview_import")["warnings"] == []


def test_a_skill_is_updated_when_only_its_script_changes(box, call):
    box.write(".windsurf/skills/seed/SKILL.md", "Run the script.")
    box.write(".windsurf/skills/seed/run.sh", "echo one")
    call("import_workspace")
    box.write(".windsurf/skills/seed/run.sh", "echo two")
    assert call("import_workspace")["counts"]["update"] == 1

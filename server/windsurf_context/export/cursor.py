"""Cursor: .mdc rules, which have all four activation modes."""

import re

from windsurf_context.export import layout
from windsurf_context.export.job import Job

FOLDERS = (".cursor/rules", ".cursor/skills")
NEXT = "Open the workspace in Cursor; its settings list the rules."


def export(job: Job) -> None:
    rules, skills = FOLDERS
    for document in layout.documents(job, layout.without_native(job)):
        if document.source.kind == "skill":
            layout.add_skill(job, document, skills)
            continue
        header = []
        if document.mode == "files":
            header.append(f"globs: {','.join(map(_unquotable, document.globs))}")
        elif document.mode == "described":
            header.append(f"description: {layout.bare_or_quoted(document.description)}")
        header.append(f"alwaysApply: {str(document.mode == 'always').lower()}")
        layout.add_rule(job, document, rules, ".mdc", header)


def _unquotable(glob: str) -> str:
    """Cursor takes quotes as part of a glob, so what would end a bare value goes in a character class."""
    return re.sub(r"""(?<= )#|^[#"']|:(?= |$)""", r"[\g<0>]", glob)

"""Claude Code: rules in .claude/rules, and skills for all that applies on demand."""

import posixpath
import re
from pathlib import PurePosixPath

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.model import Record
from windsurf_context.export import layout
from windsurf_context.export.job import Block, Job

FOLDERS = (".claude/rules", ".claude/skills")
NEXT = "Start Claude Code in the workspace; `/memory` lists the rules that it loaded."

_ROOT_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")


def export(job: Job) -> None:
    rules, skills = (folder.removeprefix(".claude/") if job.for_user else folder for folder in FOLDERS)
    if not job.for_user:
        job.blocks |= dict.fromkeys(_ROOT_FILES)
    copied = []
    for record in job.records:
        if layout.is_read_natively(job, record) and _make_visible(job, record):
            job.leave_in_place(record)
        else:
            copied.append(record)
    for document in layout.documents(job, copied):
        if document.mode == "always":
            layout.add_rule(job, document, rules, ".md", [])
        elif document.mode == "files":
            layout.add_rule(
                job, document, rules, ".md", ["paths:", *(f"  - {layout.quoted(g)}" for g in document.globs)]
            )
        else:
            layout.add_skill(job, document, skills)
            if re.search(r"(?:^|\s)!`|^```!", document.record.text, re.MULTILINE):
                message = "It holds !`command`, which Claude Code runs when a skill starts. Check that you want that."
                job.lose(document.source, "runs_command", message)


def _make_visible(job: Job, record: Record) -> bool:
    """Claude Code passes over AGENTS.md where a CLAUDE.md exists. False if only a copy would reach it."""
    directory = record.source.directory
    beside = [posixpath.join(directory, name) for name in _ROOT_FILES]
    hiding = next((path for path in beside if job.on_disk(path).is_file()), None)
    if hiding is None:
        above = [""] if directory.startswith("..") else map(str, PurePosixPath(directory).parents)
        return not any(job.on_disk(folder).joinpath(name).is_file() for folder in above for name in _ROOT_FILES)
    line = "@AGENTS.md" if hiding == beside[0] else "@../AGENTS.md"
    if job.on_disk(hiding).samefile(job.on_disk(record.source.path)):
        job.blocks.pop(hiding, None)
        return True
    imported = re.search(rf"(?<!\S)@(?:\./)?{re.escape(line[1:])}(?!\w)", _own_text(job, hiding)) is not None
    if directory.startswith(".."):
        return imported
    job.blocks[hiding] = None if imported else Block(line)
    return True


def _own_text(job: Job, path: str) -> str:
    try:
        return markers.without_block(read_text(str(job.on_disk(path))))
    except Refusal:
        return ""  # The writer reports it as a conflict.

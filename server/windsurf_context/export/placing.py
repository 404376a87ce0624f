"""Gives each record its place among a client's files."""

import re

from windsurf_context.clients.interface import Applies
from windsurf_context.core.model import Record
from windsurf_context.export import agents_md, layout
from windsurf_context.export.job import Job, privacy
from windsurf_context.export.layout import Document


def place(job: Job) -> None:
    client = job.client
    if not job.for_user:
        job.blocks |= dict.fromkeys(client.hides_agents_md)
    always = []
    for document in layout.documents(job, [record for record in job.records if not _stays(job, record)]):
        source = document.source
        applies = Applies(document.mode, document.globs, document.description, source.name)
        if client.rules and source.kind != "skill" and (header := client.rules.header(applies)) is not None:
            layout.add_rule(job, document, job.folder(client.rules.folder), client.rules.suffix, header)
        elif document.mode == "always" and not privacy(source):
            always.append(document.record)
            job.report_links(document.record, "AGENTS.md")
        else:
            _add_skill(job, document)
    if client.rules is None:
        agents_md.add_block(job, always)


def _stays(job: Job, record: Record) -> bool:
    """Leaves a source where it is, if the client reads it there."""
    path = record.source.path
    if record.source.kind == "skill" and f"/{job.client.skills}/" in f"/{path}" and job.on_disk(path).is_file():
        job.reserved.add(path.lower())
    elif not (agents_md.is_read_natively(job, record) and agents_md.make_visible(job, record)):
        return False
    job.leave_in_place(record)
    return True


def _add_skill(job: Job, document: Document) -> None:
    client, source, summary = job.client, document.source, layout.summary_of(document.record)
    if document.mode == "always":
        job.lose(source, "narrowed", "It is personal and AGENTS.md is shared, so it became a skill.")
        document = document._replace(description=f"Standing rules for every task. {summary}")
    elif document.mode == "files":
        job.lose(source, "narrowed", "The target has no globs, so it became a skill that names its files.")
        document = document._replace(description=f"Use for files that match {', '.join(document.globs)}. {summary}")
    elif document.mode == "manual" and client.manual_skill:
        job.lose(source, "manual", "Codex starts this skill only when it is named. Other agents may not hold back.")
    layout.add_skill(job, document, job.folder(client.skills), client.manual_skill if document.mode == "manual" else {})
    if client.runs_in_skills and re.search(client.runs_in_skills, document.record.text):
        message = "It holds !`command`, which the target runs when a skill starts. Check that you want that."
        job.lose(source, "runs_command", message)

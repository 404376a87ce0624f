"""The first pass: gives each record its place among a client's files, once however many targets there are."""

import os
import posixpath
import re
from collections.abc import Sequence

from windsurf_context.clients.interface import Commands, Files, Rules
from windsurf_context.core.model import Record, Source
from windsurf_context.core.wording import counted
from windsurf_context.export import agents_md, names
from windsurf_context.export.documents import Document, documents, summary_of
from windsurf_context.export.job import Form, Job, Place, privacy


def place(job: Job, before: Sequence[Job]) -> list[Document]:
    """Fills `job.places`, and returns the documents that this target has to write itself."""
    own = []
    for document in documents(job, [record for record in job.records if not _stays(job, record)]):
        path = document.source.path
        others = {other.places[path].path: other.places[path] for other in before if path in other.places}
        seen = [place for place in others.values() if place.form != "native" and reads(job, job.client, place.path)]
        if shared := next((place for place in seen if _will_do(job, document, place)), None):
            shared.readers.append(job.client)
            job.places[path] = shared
        else:
            own.append(_place_own(job, document))
        # A client that would start a manual skill by itself has it switched off.
        if (again := [p.path for p in seen if p is not shared]) and not (job.client.commands and not shared):
            message = f"{job.client.title} reads {job.places[path].path}, and also finds {again[0]}, which is for"
            job.lose(document.source, "twice", f"{message} another target.")
    if not job.user_folder:
        agents_md.let_in(job)
    return own


def reads(job: Job, client: Files, path: str) -> bool:
    folders = map(job.real, client.folders)
    return path == "AGENTS.md" or job.real(path).startswith(tuple(folder + os.sep for folder in folders))


def _will_do(job: Job, document: Document, place: Place) -> bool:
    """Whether another target's file applies here as this target's own would."""
    if place.form != "skill":
        return True
    if document.mode == "manual":
        return job.client.commands is None
    return document.mode == "described" or job.client.rules is None


def _stays(job: Job, record: Record) -> bool:
    """Leaves a source where it is, if the client reads it there."""
    source = record.source
    if source.kind == "skill" and _is_found(job, source):
        name = source.path.split("/")[-2]
        job.reserved.add(f"{job.client.skills}/{name}/skill.md".lower())
        if source.trigger == "manual" and job.client.commands:
            return False
        if source.trigger == "manual" and not _holds_back(job, source):
            remedy = " and ".join(job.client.manual_skill) or "`disable-model-invocation: true`"
            job.lose(source, "manual", f"{job.client.title} reads it where it is, and may start it. Add {remedy}.")
    elif not (agents_md.is_in_place(job, source) and agents_md.arrives(job, source)):
        return False
    job.places[source.path] = Place(source, source.path, "native", [job.client], source.name)
    if left := len(record.items) - len(record.kept):
        message = f"The tool reads this file itself, with the {counted(left, 'item')} that you excluded."
        job.lose(source, "excluded_still_read", message)
    return True


def _is_found(job: Job, skill: Source) -> bool:
    """In a folder that the client reads, or linked from one."""
    folder = posixpath.dirname(skill.path)
    if not os.path.isfile(job.on_disk(skill.path)):
        return False
    linked = (f"{job.unlinked(read)}/{posixpath.basename(folder)}" for read in job.client.folders)
    is_inside = any(f"/{read}/" in f"/{skill.path}" for read in job.client.folders)
    return is_inside or (not job.user_folder and job.real(folder) in map(job.real, linked))


def _holds_back(job: Job, skill: Source) -> bool:
    if job.client.manual_skill:
        return job.client.manual_skill.keys() <= {file.path for file in skill.support}
    return "disable-model-invocation" in skill.extra


def _place_own(job: Job, document: Document) -> Document:
    client, source = job.client, document.source
    if client.rules and source.kind != "skill" and client.rules.header(document.applies) is not None:
        _as_file(job, document, client.rules, "rule")
    elif document.mode == "always" and not privacy(source):
        job.places[source.path] = Place(source, "AGENTS.md", "block", [client], source.name)
    elif document.mode == "manual" and client.commands:
        _as_command(job, document, client.commands)
    elif client.lone_skills and not source.support and _leads_to_sources(job):
        _as_file(job, document, client.lone_skills, "command")
    else:
        return _as_skill(job, document)
    return document


def _leads_to_sources(job: Job) -> bool:
    """The skills folder is a link to one that Windsurf and other agents read."""
    is_link = job.unlinked(job.client.skills) != job.client.skills or os.path.islink(job.on_disk(job.client.skills))
    return (
        is_link and not job.user_folder and bool(re.search(r"\.(agents|windsurf|devin)\b", job.real(job.client.skills)))
    )


def _as_file(job: Job, document: Document, kind: Rules | Commands, form: Form) -> None:
    source = document.source
    template = f"{_apart(job, source, kind.folder)}/{{}}{kind.suffix}"
    name = names.claim(job, source, template, is_command=form == "command" and document.mode == "manual")
    job.places[source.path] = Place(source, template.format(name), form, [job.client], name)


def _as_command(job: Job, document: Document, commands: Commands) -> None:
    """Text that the command's own file cannot hold as it is goes in a file beside it."""
    _as_file(job, document, commands, "command")
    place = job.places[document.source.path]
    if document.source.support:
        job.places[document.source.path] = place._replace(path=f"{place.path.removesuffix(commands.suffix)}/SKILL.md")
    elif re.search(commands.cannot_hold, document.record.text):
        job.places[document.source.path] = place._replace(path=f"{place.path.removesuffix(commands.suffix)}.md")


def _apart(job: Job, source: Source, folder: str) -> str:
    group = None if job.user_folder else privacy(source)
    return job.folder(folder) + (f"/windsurf-{'personal' if group == 'memories' else group}" if group else "")


def _as_skill(job: Job, document: Document) -> Document:
    client, source, summary = job.client, document.source, summary_of(document.record)
    if document.mode == "always":
        job.lose(source, "narrowed", "It is personal and AGENTS.md is shared, so it became a skill.")
        document = document._replace(description=f"Standing rules for every task. {summary}")
    elif document.mode == "files":
        job.lose(source, "narrowed", "The target has no globs, so it became a skill that names its files.")
        document = document._replace(description=f"Use for files that match {', '.join(document.globs)}. {summary}")
    elif document.mode == "manual" and client.manual_skill:
        job.lose(source, "manual", "Codex starts this skill only when it is named. Other agents may not hold back.")
    template = f"{job.folder(client.skills)}/{{}}/SKILL.md"
    name = names.claim(job, source, template, is_command=document.mode == "manual")
    job.places[source.path] = Place(source, template.format(name), "skill", [client], name)
    return document

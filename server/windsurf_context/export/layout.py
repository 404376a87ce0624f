"""The files that rule-reading tools have in common: a rule with frontmatter, and a skill's folder."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from windsurf_context.clients.interface import Mode
from windsurf_context.clients.quoting import bare_or_quoted, quoted
from windsurf_context.core import markers
from windsurf_context.core.model import Record, Source, SupportFile
from windsurf_context.core.wording import shortened, some_of
from windsurf_context.export.job import Job, Output, privacy
from windsurf_context.export.patterns import target_globs
from windsurf_context.export.writer import MANIFEST, content_hash
from windsurf_context.items.titles import opening
from windsurf_context.windsurf.activation import is_below_root
from windsurf_context.windsurf.frontmatter import as_text

_LONGEST_DESCRIPTION = 1024
_CARRIED_SKILL_KEYS = ("license", "compatibility", "argument-hint")


class Document(NamedTuple):
    """A record with the activation that it gets in the target."""

    record: Record
    mode: Mode
    globs: Sequence[str] = ()
    description: str = ""

    @property
    def source(self) -> Source:
        return self.record.source


def documents(job: Job, records: list[Record]) -> Iterator[Document]:
    """Skills come first, so that they keep their names, and what is personal comes last."""
    files = [record for record in records if record.source.kind != "memory"]
    for record in sorted(files, key=lambda r: (privacy(r.source) or "", r.source.kind != "skill", len(r.source.path))):
        yield _document(job, record)
    if memories := [record for record in records if record.source.kind == "memory"]:
        yield _memory_document(job, memories)
    job.report_content(records)  # By now each file has its place, which a loss can name.


def _document(job: Job, record: Record) -> Document:
    source = record.source
    if source.trigger == "always_on" and not is_below_root(source):
        return Document(record, "always")
    if source.trigger in ("always_on", "glob"):
        if globs := target_globs(job, source):
            return Document(record, "files", globs)
        job.lose(source, "narrowed", "It has no glob that the target can use, so it applies only when asked for.")
        return Document(record, "manual", description=summary_of(record))
    description = summary_of(record)
    if source.trigger == "model_decision" and not source.description:
        job.lose(source, "no_description", "It has no description, so its first line stands in for one.")
    if is_below_root(source):
        description = f"Only for files under {source.directory}/. {description}"
        job.lose(source, "directory", f"The target cannot keep it to {source.directory}/; its description says so.")
    return Document(record, "manual" if source.trigger == "manual" else "described", description=description)


def summary_of(record: Record) -> str:
    first_line = opening(record.text.split("\n", 20)).removeprefix("description: ")
    return record.source.description or first_line or record.source.name


def _memory_document(job: Job, memories: list[Record]) -> Document:
    items = sorted((record.kept[0] for record in memories), key=lambda item: (item.type, item.title, item.id))
    text = "\n\n".join(f"## {item.title} ({item.type})\n\n{item.text}" for item in items)
    source = replace(memories[0].source, path="Memories", name="windsurf-memories", warnings=())
    job.lose(source, "merged", "The target has no Memories, so they share one file that is chosen by its description.")
    topics = some_of([shortened(item.title, 50) for item in items], 15)
    description = f"Decisions, discoveries and preferences remembered from earlier work on this project: {topics}"
    return Document(Record(source, (replace(items[0], text=text),)), "described", description=description)


def _markdown(job: Job, path: str, document: Document, header: Sequence[str]) -> bytes:
    job.report_links(document.record, path)
    top = ["---", *header, "---"] if header else []
    source = document.source
    marker = markers.comment(job.groups(source), [] if privacy(source) else [source.path])
    text = "\n".join([*top, marker, "", document.record.text, ""])
    return markers.sealed(text, path).encode()


def _keep_from_git(job: Job, folder: str, source: Source) -> None:
    path = f"{folder}/.gitignore"
    text = f"# Personal, so not for the repository. {markers.token(job.groups(source))}\n*\n"
    job.outputs[path] = Output(path, markers.sealed(text, path).encode(), bundle=folder, essential=True)


def add_rule(job: Job, document: Document, folder: str, suffix: str, header: Sequence[str]) -> None:
    source = document.source
    group = None if job.for_user else privacy(source)
    if group:
        folder += f"/windsurf-{'personal' if group == 'memories' else group}"
        _keep_from_git(job, folder, source)
    template = f"{folder}/{{}}{suffix}"
    path = template.format(job.claim(source, template))
    job.outputs[path] = Output(path, _markdown(job, path, document, header), source.path, bundle=group and folder)


def add_skill(job: Job, document: Document, skills_folder: str, more_files: Mapping[str, str]) -> None:
    source = document.source
    name = job.claim(source, f"{skills_folder}/{{}}/SKILL.md")
    folder = f"{skills_folder}/{name}"
    description = document.description
    if len(description) > _LONGEST_DESCRIPTION:
        description = shortened(description, _LONGEST_DESCRIPTION)
        job.lose(source, "description_cut", f"Its description was cut to {_LONGEST_DESCRIPTION:,} characters.")
    header = [f"name: {bare_or_quoted(name)}", f"description: {quoted(description)}"]
    if document.mode == "manual":
        header.append("disable-model-invocation: true")
    if source.kind == "skill":
        header += (f"{key}: {quoted(as_text(source.extra[key]))}" for key in _CARRIED_SKILL_KEYS if key in source.extra)
        if dropped := sorted(source.extra.keys() - {"name", "disable-model-invocation", *_CARRIED_SKILL_KEYS}):
            job.lose(source, "keys_dropped", f"Left out of its frontmatter: {some_of(dropped, 8)}.")
    if privacy(source) and not job.for_user:
        _keep_from_git(job, folder, source)

    added = (SupportFile(path, text.encode(), False) for path, text in more_files.items())
    ours = (MANIFEST, ".gitignore") if f"{folder}/.gitignore" in job.outputs else (MANIFEST,)
    files = {file.path: file for file in (*source.support, *added) if file.path not in ours}
    for file in files.values():
        path = posixpath.join(folder, file.path)
        job.outputs[path] = Output(path, file.content, source.path, file.executable, folder)
    if files:
        # Scripts and images cannot hold a marker, so a file beside them holds their hashes.
        path = f"{folder}/{MANIFEST}"
        hashes = {file.path: content_hash(file.content) for file in files.values()}
        text = json.dumps({"generated": markers.token(job.groups(source)), "files": hashes}, indent=2) + "\n"
        job.outputs[path] = Output(path, markers.sealed(text, path).encode(), bundle=folder, essential=True)
    path = f"{folder}/SKILL.md"
    job.outputs[path] = Output(path, _markdown(job, path, document, header), source.path, False, folder, essential=True)

"""The activation that each record gets in a target: the same as in Windsurf, or a narrower one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from windsurf_context.clients.interface import Applies, Mode
from windsurf_context.core.model import Record, Source
from windsurf_context.core.wording import shortened, some_of
from windsurf_context.export.cascade import TURBO
from windsurf_context.export.job import Job, privacy
from windsurf_context.export.patterns import target_globs
from windsurf_context.items.titles import opening
from windsurf_context.windsurf.activation import is_below_root


class Document(NamedTuple):
    record: Record
    mode: Mode
    globs: Sequence[str] = ()
    description: str = ""

    @property
    def source(self) -> Source:
        return self.record.source

    @property
    def applies(self) -> Applies:
        return Applies(self.mode, self.globs, self.description, self.source.name, self.source.kind == "workflow")


def documents(job: Job, records: list[Record]) -> Iterator[Document]:
    """Skills come first, so that they keep their names, and what is personal comes last."""
    files = [record for record in records if record.source.kind != "memory"]
    for record in sorted(files, key=lambda r: (privacy(r.source) or "", r.source.kind != "skill", len(r.source.path))):
        yield _document(job, record)
    if memories := [record for record in records if record.source.kind == "memory"]:
        yield _memory_document(job, memories)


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
    first_line = opening(TURBO.sub("", record.text).split("\n", 20)).removeprefix("description: ")
    return record.source.description or first_line or record.source.name


def _memory_document(job: Job, memories: list[Record]) -> Document:
    items = sorted((record.kept[0] for record in memories), key=lambda item: (item.type, item.title, item.id))
    text = "\n\n".join(f"## {item.title} ({item.type})\n\n{item.text}" for item in items)
    source = replace(memories[0].source, path="Memories", name="windsurf-memories", warnings=())
    job.lose(source, "merged", "The target has no Memories, so they share one file that is chosen by its description.")
    topics = some_of([shortened(item.title, 50) for item in items], 15)
    description = f"Decisions, discoveries and preferences remembered from earlier work on this project: {topics}"
    return Document(Record(source, (items[0]._replace(text=text),)), "described", description=description)

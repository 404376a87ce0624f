"""AGENTS.md: whether a client reads it, and the managed block in it."""

import posixpath
import re
from pathlib import PurePosixPath

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.model import Record
from windsurf_context.export.job import Block, Job, Loss, privacy


def is_read_natively(job: Job, record: Record) -> bool:
    """Whether tools find it under exactly the name AGENTS.md, which may be a link to it."""
    if privacy(record.source) or not (record.source.kind == "agents" or record.source.trigger == "always_on"):
        return False
    try:
        return job.on_disk(record.source.directory).joinpath("AGENTS.md").samefile(job.on_disk(record.source.path))
    except OSError:
        return False


def make_visible(job: Job, record: Record) -> bool:
    """Imports it into a file that would hide it. False if only a copy would reach the client."""
    directory, names = record.source.directory, job.client.hides_agents_md
    hiding = next((name for name in names if job.on_disk(directory).joinpath(name).is_file()), None)
    if hiding is None:
        above = [""] if directory.startswith("..") else map(str, PurePosixPath(directory).parents)
        return not any(job.on_disk(folder).joinpath(name).is_file() for folder in above for name in names)
    line, hiding = f"@{'../' * hiding.count('/')}AGENTS.md", posixpath.join(directory, hiding)
    if job.on_disk(hiding).samefile(job.on_disk(record.source.path)):
        job.blocks.pop(hiding, None)
        return True
    imported = re.search(rf"(?<!\S)@(?:\./)?{re.escape(line[1:])}(?!\w)", _own_text(job, hiding)) is not None
    if directory.startswith(".."):
        return imported
    job.blocks[hiding] = None if imported else Block(line)
    return True


def add_block(job: Job, always: list[Record]) -> None:
    always.sort(key=lambda record: record.source.path)
    block = "\n\n".join(record.text for record in always)
    job.blocks["AGENTS.md"] = Block(f"\n{block}\n", tuple(record.source.path for record in always)) if block else None
    for record in always:
        if record.source.path.lower() == "agents.md" and job.on_disk(record.source.path).exists():
            message = "It would collide with AGENTS.md on macOS and Windows. Rename it to AGENTS.md, and import again."
            job.lose(record.source, "letter_case", message)
    most = job.client.agents_md_bytes
    if block and most and (size := len((block + _own_text(job, "AGENTS.md")).encode())) > most:
        message = f"It will have about {size // 1024} KiB, of which the target reads {most // 1024}. Raise its limit."
        job.losses.append(Loss("AGENTS.md", "too_long", message))


def _own_text(job: Job, path: str) -> str:
    try:
        return markers.without_block(read_text(str(job.on_disk(path))))
    except Refusal:
        return ""  # The writer reports it as a conflict.

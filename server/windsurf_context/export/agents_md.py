"""AGENTS.md: whether it reaches a client, and how to make it."""

import os
import posixpath
import re
from pathlib import PurePosixPath

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.markers import NO_ORIGIN
from windsurf_context.core.model import Source
from windsurf_context.export.job import Block, Job, Loss, Output, privacy
from windsurf_context.export.prose import Prose
from windsurf_context.windsurf.activation import is_below_root

NAME = "AGENTS.md"
MARK = "agents"
"""The group of its block, whichever target writes that."""


def is_in_place(job: Job, source: Source) -> bool:
    """Whether tools find it under exactly the name AGENTS.md, which may be a link to it."""
    if privacy(source) or not (source.kind == "agents" or source.trigger == "always_on"):
        return False
    return _is_same(job, posixpath.join(source.directory, NAME), source.path)


def arrives(job: Job, source: Source) -> bool:
    """False if only a copy would reach the client. The root's own is seen to by `let_in`."""
    client, directory = job.client, source.directory
    if not directory:
        return True
    _report_override(job, directory)
    if is_below_root(source) and client.nested_agents_md == "from_there":
        message = f"The target reads it only when it is started in {directory}/. Point to it from the root's {NAME}."
        job.lose(source, "not_read", message)
    elif is_below_root(source) and client.nested_agents_md == "never":
        return False
    if hiding := _hiding(job, directory):
        return any(_gives(job, path, directory) for path in hiding) or (
            is_below_root(source) and _add_import(job, hiding, directory)
        )
    above = map(str, PurePosixPath(directory).parents) if is_below_root(source) else [""]
    if any(_hiding(job, folder) for folder in above):
        return False
    if client.hides_agents_md:
        message = f"A {client.hides_agents_md[0]} made later would hide it. Export again if you make one."
        job.lose(source, "hidden_later", message)
    return True


def given(job: Job) -> set[str]:
    """The folders from whose AGENTS.md the client gets something."""
    places = job.places.values()
    in_place = {place.source.directory for place in places if place.form == "native" and place.source.kind != "skill"}
    return in_place | {"" for place in places if place.form == "block"}


def let_in(job: Job) -> None:
    """Sees that the root's AGENTS.md is loaded, whatever file hides it now or later."""
    client = job.client
    for name in client.hides_agents_md:
        job.blocks.setdefault(name, None)
    if "" not in given(job):
        return
    _report_override(job, "")
    hiding = _hiding(job, "")
    # On a system that checks links out as text, the client reads that text and no more.
    if any(_gives(job, path, "") and job.unlinked(path) == path for path in hiding if not _is_personal(path)):
        return
    if client.hides_agents_md and client.rules and not _add_import(job, hiding, ""):
        path = f"{client.rules.folder}/{NAME}-import{client.rules.suffix}"
        line = f"@{posixpath.relpath(NAME, client.rules.folder)}"
        text = f"{markers.comment([client.mark], NO_ORIGIN)}\n\n{line}\n"
        job.add([Output(path, markers.sealed(text, path).encode(), NAME)])


def own_text(job: Job, path: str) -> str:
    try:
        return markers.without_block(read_text(str(job.on_disk(job.unlinked(path)))))
    except Refusal:
        return ""  # The comparison reports it as a conflict.


def _hiding(job: Job, directory: str) -> list[str]:
    paths = (posixpath.join(directory, name) for name in job.client.hides_agents_md)
    return [path for path in paths if os.path.isfile(job.on_disk(path))]


def _is_personal(path: str) -> bool:
    return ".local." in posixpath.basename(path)


def _is_same(job: Job, one: str, other: str) -> bool:
    try:
        return job.on_disk(job.unlinked(one)).samefile(job.on_disk(job.unlinked(other)))
    except OSError:
        return False


def _import_line(hiding: str, directory: str) -> str:
    return "@" + "../" * hiding.removeprefix(f"{directory}/").count("/") + NAME


def _gives(job: Job, hiding: str, directory: str) -> bool:
    """Whether a file that hides AGENTS.md is that very file, or imports it. Only white space ends an import."""
    if _is_same(job, hiding, posixpath.join(directory, NAME)):
        job.blocks.pop(hiding, None)
        return True
    text = re.sub(r"(?s)<!--.*?-->", " ", own_text(job, hiding))
    imports = re.finditer(rf"(?<!\S)@(?:\./)?{re.escape(_import_line(hiding, directory)[1:])}(?!\S)", text)
    if any(Prose(text).around(found.start()).context == "prose" for found in imports):
        job.blocks[hiding] = None
        return True
    return False


def _add_import(job: Job, hiding: list[str], directory: str) -> bool:
    for path in hiding:
        if job.unlinked(path) == path and not _is_personal(path):
            job.blocks[path] = Block(_import_line(path, directory), (job.client.mark,))
            return True
    return False


def _report_override(job: Job, directory: str) -> None:
    name = job.client.overrides_agents_md
    if name and os.path.isfile(job.on_disk(directory) / name):
        message = f"The target reads the {name} beside it in its place. Merge the two, or delete that one."
        job.losses.append(Loss(posixpath.join(directory, NAME), "not_read", message))

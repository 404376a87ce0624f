"""The second pass: writes each document at its place, with its text repaired."""

import os
import posixpath
from collections.abc import Sequence

from windsurf_context.clients.interface import Commands
from windsurf_context.clients.quoting import bare_or_quoted, quoted
from windsurf_context.core import markers
from windsurf_context.core.markers import Origin
from windsurf_context.core.model import Source
from windsurf_context.core.wording import shortened, some_of
from windsurf_context.export import agents_md, manifests
from windsurf_context.export.copies import origin_of
from windsurf_context.export.documents import Document
from windsurf_context.export.job import Block, Job, Output, Place, privacy
from windsurf_context.export.prose import closed
from windsurf_context.export.repair import Repairer
from windsurf_context.windsurf.frontmatter import as_text

_LONGEST_DESCRIPTION = 1024
_CARRIED_SKILL_KEYS = ("license", "compatibility", "argument-hint")
_SAID_OTHERWISE = ("name", "disable-model-invocation", "triggers")


def lay_out(job: Job, documents: list[Document], repairer: Repairer) -> None:
    always = []
    for document in documents:
        place = job.places[document.source.path]
        text = repairer.text(place, document.record.text)
        if place.form == "block":
            always.append((document, text))
            continue
        repairer.report_paths(place.source, "\n".join(document.globs))
        document = document._replace(description=repairer.description(place, document.description))
        if place.form == "rule" and (rules := job.client.rules):
            _add_markdown(job, place, document, rules.header(document.applies) or [], text)
        elif place.form == "command" and job.client.commands:
            _add_command(job, place, document, job.client.commands, text)
        else:
            _add_markdown(job, place, document, _skill_header(job, place, document), text)
        _add_support(job, place, document, repairer)
    if always:
        _add_block(job, sorted(always, key=lambda pair: pair[0].source.path))


def _add_markdown(job: Job, place: Place, document: Document, header: Sequence[str], text: str) -> None:
    top = ["---", *header, "---"] if header else []
    _add(job, place.path, place.source, "\n".join([*top, _marker(job, document), "", text, ""]))


def _marker(job: Job, document: Document) -> str:
    return markers.comment(job.groups(document.source), origin_of(document.record))


def _add(job: Job, path: str, source: Source, text: str) -> None:
    folder, skill = posixpath.dirname(path), manifests.bundle_of(path)
    is_hidden = privacy(source) and not job.user_folder
    if is_hidden:
        screen = f"{folder}/.gitignore"
        lines = f"# Personal, so not for the repository. {markers.token(job.groups(source))}\n*\n"
        job.add([Output(screen, markers.sealed(lines, screen).encode(), bundle=folder, essential=True)])
    content = markers.sealed(text, path).encode()
    job.add([Output(path, content, source.path, bundle=folder if is_hidden else skill, essential=bool(skill))])


def _add_command(job: Job, place: Place, document: Document, commands: Commands, text: str) -> None:
    path = place.path
    if not path.endswith(commands.suffix):
        _add_markdown(job, place, document, [], text)
        path = path.removesuffix("/SKILL.md").removesuffix(".md") + commands.suffix
        text = f"Read `{place.path}` and follow it."
    _add(job, path, place.source, commands.render(_marker(job, document), document.description, text))


def _skill_header(job: Job, place: Place, document: Document) -> list[str]:
    source, description = document.source, document.description
    if len(description) > _LONGEST_DESCRIPTION:
        description = shortened(description, _LONGEST_DESCRIPTION)
        job.lose(source, "description_cut", f"Its description was cut to {_LONGEST_DESCRIPTION:,} characters.")
    header = [f"name: {bare_or_quoted(place.name)}", f"description: {quoted(description)}"]
    if document.mode == "manual":
        header.append("disable-model-invocation: true")
    if source.kind == "skill":
        header += (f"{key}: {quoted(as_text(source.extra[key]))}" for key in _CARRIED_SKILL_KEYS if key in source.extra)
        if dropped := sorted(source.extra.keys() - {*_SAID_OTHERWISE, *_CARRIED_SKILL_KEYS}):
            job.lose(source, "keys_dropped", f"Left out of its frontmatter: {some_of(dropped, 8)}.")
    return header


def _add_support(job: Job, place: Place, document: Document, repairer: Repairer) -> None:
    source, folder = place.source, posixpath.dirname(place.path)
    ours = (manifests.OF_SKILL, ".gitignore") if f"{folder}/.gitignore" in job.outputs else (manifests.OF_SKILL,)
    files = {}
    for file in source.support:
        if file.path not in ours:
            new = place._replace(path=f"{folder}/{file.path}", form="file")
            content = repairer.content(new, posixpath.join(posixpath.dirname(source.path), file.path), file.content)
            origin = None if content == file.content else Origin("", markers.content_hash(file.content))
            files[file.path] = Output(new.path, content, source.path, file.executable, origin=origin)
    if document.mode == "manual" and place.form == "skill":
        for name, text in job.client.manual_skill.items():
            files[name] = Output(f"{folder}/{name}", text.encode(), source.path)
    if files:
        job.add(manifests.with_manifest(f"{folder}/{manifests.OF_SKILL}", [*files.values()], job.groups(source)))


def _add_block(job: Job, always: list[tuple[Document, str]]) -> None:
    block = "\n\n".join(closed(text) for _, text in always)
    origins = tuple(origin_of(document.record) for document, _ in always)
    job.blocks[agents_md.NAME] = Block(f"\n{block}\n", (agents_md.MARK,), origins)
    for document, _ in always:
        if document.source.path.lower() == "agents.md" and os.path.exists(job.on_disk(document.source.path)):
            message = "It would collide with AGENTS.md on macOS and Windows. Rename it to AGENTS.md, and import again."
            job.lose(document.source, "letter_case", message)

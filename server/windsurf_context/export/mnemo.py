"""mnemo, a shared memory store for coding agents: one JSON file for `mnemo import`."""

import json
import os
import shlex
from collections.abc import Iterator
from typing import Any

from windsurf_context.core import markers
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.markers import Origin
from windsurf_context.core.model import Item, Record, digest
from windsurf_context.export.job import Job, Loss, privacy, slug

SUFFIXES = {"mnemo": ".mnemo.json", "mnemo2": ".mnemo2.json"}


def render(job: Job) -> str:
    project = _project(job)
    if project is None:
        project = slug(os.path.basename(job.workspace))
        message = "mnemo's agents will not find these without the project's id. Run `mnemo init`, then export again."
        job.losses.append(Loss(".mnemo", "no_project", message))
    message = "mnemo has no activation modes. Each observation says in its text and tags when it applies."
    job.losses.append(Loss(".", "no_activation", message))
    for record in job.records:
        if record.source.support:
            job.lose(record.source, "support_file", "mnemo cannot hold the skill's support files.")

    session = f"windsurf-context-{digest(project)[:12]}"
    items = [(record, item) for record in job.records for item in record.kept]
    # The store's times, not the clock's, so that a second export is the same file.
    times = sorted(_time(item) for _, item in items) or ["1970-01-01 00:00:00"]
    document = {
        "generated": markers.token({job.target, *job.asked}),
        "version": "0.1.0",
        "exported_at": times[-1],
        "sessions": [{"id": session, "project": project, "directory": job.workspace, "started_at": times[0]}],
        "observations": [_observation(record, item, project, session) for record, item in items],
        "prompts": [],
    }
    return (
        json.dumps(_for_second_version(document) if job.target == "mnemo2" else document, indent=2, ensure_ascii=False)
        + "\n"
    )


def _for_second_version(document: dict[str, Any]) -> dict[str, Any]:
    for session in document["sessions"]:
        session |= {"session_id": session.pop("id"), "project_id": session.pop("project"), "is_deleted": False}
    for observation in document["observations"]:
        ref = f"mnemo://{observation.pop('project')}/observations/{observation.pop('sync_id')}"
        observation |= {"ref": ref, "revision_count": 1, "duplicate_count": 1, "is_deleted": False}
    return document | {"version": "mnemo/1"}


def origins(exported: str) -> Iterator[Origin]:
    for observation in json.loads(exported)["observations"]:
        text, _, facts = observation["content"].rpartition("\n\nSource: ")
        yield Origin(facts.partition("\n")[0], text=text)


def next_step(job: Job, path: str) -> str:
    other = "mnemo before version 2 needs `mnemo`" if job.target == "mnemo2" else "mnemo 2 needs `mnemo2`"
    return (
        f"Run `mnemo import {shlex.quote(path)}`. mnemo never updates an observation, "
        f"so an item that you edit later arrives as a second one. As the target, {other}."
    )


def _project(job: Job) -> str | None:
    try:
        project = json.loads(read_text(str(job.on_disk(".mnemo"))))["id"]
    except (Refusal, ValueError, LookupError, TypeError, RecursionError):
        return None
    return project if isinstance(project, str) and project.isprintable() and project else None


def _time(item: Item) -> str:
    return item.imported_at.replace("T", " ").removesuffix("Z")


def _observation(record: Record, item: Item, project: str, session: str) -> dict[str, object]:
    source = record.source
    facts = {
        "Source": source.path,
        "Trigger": source.trigger,
        "Globs": ", ".join(source.globs),
        "Directory": source.directory,
        "Description": source.description,
    }
    content = "\n".join([item.text, "", *(f"{label}: {value}" for label, value in facts.items() if value)])
    return {
        "sync_id": f"obs-{digest(project, item.id, item.type, content)[:32]}",
        "session_id": session,
        "type": item.type,
        "title": item.title,
        "content": content,
        "project": project,
        "scope": "project" if privacy(source) is None or source.kind == "memory" else "personal",
        "topic_key": f"windsurf/{slug(item.title, 80)}-{item.id}",
        "tags": ["windsurf", source.kind, *filter(None, [source.trigger]), *source.tags],
        "created_at": _time(item),
        "updated_at": _time(item),
    }

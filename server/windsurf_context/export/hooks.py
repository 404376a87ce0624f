"""Cascade's hooks in another agent: the user's commands, an adapter that runs them, and entries that call it."""

import json
import os
import posixpath
import shlex
from importlib.resources import files
from typing import Any, NamedTuple

from windsurf_context.clients.interface import Guards
from windsurf_context.core.markers import NO_ORIGIN
from windsurf_context.core.model import Record, Source
from windsurf_context.core.names import printable
from windsurf_context.export.copies import origin_of_file
from windsurf_context.export.job import Job, Leftover, Output, Place
from windsurf_context.export.parts import Part
from windsurf_context.export.repair import Repairer
from windsurf_context.export.settings_files import Values
from windsurf_context.windsurf.hooks import Hook, hooks_in, shadowed_by

_STEM = "windsurf-hooks"


class Carried(NamedTuple):
    path: str
    event: str
    command: str


def shown(hook: Hook) -> str:
    """All that it would run, on one line."""
    commands = [hook.command, f"(on Windows: {hook.powershell})" if hook.powershell else ""]
    folder = f"(in {hook.working_directory})" if hook.working_directory else ""
    return printable(" ".join(filter(None, [*commands, folder])))


def carry(job: Job, repairer: Repairer) -> tuple[Part | None, list[Carried]]:
    guards = job.client.guards
    sources = [source for source in job.setup if source.name == "hooks"]
    usable = [(source, hook) for source in sources for hook in hooks_in(source) if _is_carried(job, source, hook)]
    if guards is None or "hooks" not in job.asked:
        return None, []
    part = Part("hooks", job.part_groups("hooks"), job.folder(guards.file), frame=guards.frame)
    if not usable:
        return part, []
    table, adapter = (posixpath.join(job.home, _STEM + suffix) for suffix in (".json", ".py"))
    carried = []
    events: dict[str, list[dict[str, str]]] = {}
    for source, hook in usable:
        place = job.places[source.path] = Place(source, table, "file", [job.client])
        hook = _repaired(repairer, place, hook) if not job.user_folder else hook
        carried.append(Carried(source.path, hook.event, shown(hook)))
        events.setdefault(hook.event, []).append({key: value for key, value in [*hook._asdict().items()][1:] if value})
    used = {source.path: source for source, _ in usable}.values()
    for source in used:
        _report(job, guards, source)
    origins = [origin_of_file(source) for source in used]
    text = json.dumps({"hooks": events} | ({"global": True} if job.user_folder else {}), indent=2, ensure_ascii=False)
    outputs = [
        Output(table, f"{text}\n".encode(), origins[0].source, essential=True, origin=origins[0]),
        Output(adapter, files(__package__).joinpath("adapter.py").read_bytes(), origin=NO_ORIGIN, essential=True),
        *(output._replace(essential=True) for output in repairer.needed_files()),
    ]

    def entries(own: Values) -> Values:
        theirs = json.dumps(own.get("hooks", ""), ensure_ascii=False)
        for source, hook in usable:
            if hook.command and json.dumps(hook.command, ensure_ascii=False)[1:-1] in theirs:
                job.lose(source, "fires_twice", f"{part.file} already runs `{shown(hook)}`. Remove it there.")
        return _entries(guards, _script(job, guards, adapter), list(events))

    return part._replace(entries=entries, outputs=outputs, origins=origins), carried


def _is_carried(job: Job, source: Source, hook: Hook) -> bool:
    guards, title = job.client.guards, job.client.title
    if winner := shadowed_by(source, job.setup):
        reason, why = "shadowed", f"Cascade ran {winner.path} in its place."
    elif not hook.is_real:
        reason, why = "unknown_event", "Cascade has no such event, so it never ran."
    elif source.scope != "workspace" and not job.user_folder:
        reason, why = "hooks", "It is not this project's, and stays out of the settings that the project shares."
    elif source.directory:
        reason, why = "hooks", f"It belongs to {source.directory}/. Migrate that folder by itself."
    elif guards is None or hook.event not in guards.events:
        reason, why = "no_counterpart", f"{title} has no counterpart for it. Set it up another way."
    elif "hooks" not in job.asked:
        reason, why = "hooks_not_asked", "Hooks run code, so they are carried only when you ask."
    else:
        return True
    job.refused.append(Leftover(source.path, reason, f"{hook.event}: `{shown(hook)}`. {why}"))
    return False


def _repaired(repairer: Repairer, place: Place, hook: Hook) -> Hook:
    old_folder = posixpath.normpath(hook.working_directory or ".")
    base = "" if old_folder == "." else old_folder
    command, powershell = (repairer.program(place, command, base) for command in (hook.command, hook.powershell))
    return Hook(hook.event, command, powershell, repairer.program(place, hook.working_directory, ""))


def _report(job: Job, guards: Guards, source: Source) -> None:
    job.report_screening(Record(source, ()))
    if guards.also_run_by:
        job.lose(source, "fires_twice", guards.also_run_by)
    if guards.approval:
        job.lose(source, "needs_approval", guards.approval)
    if any(hook.event.endswith("with_transcript") for hook in hooks_in(source)):
        job.lose(source, "transcript", f"Its script gets the transcript of {job.client.title}, in another format.")


def _script(job: Job, guards: Guards, adapter: str) -> str:
    """What runs the adapter, wherever in the workspace the agent stands."""
    if job.user_folder:
        return shlex.quote(os.path.expanduser(job.spelled(adapter)))
    return guards.script.format(path=adapter)


def _entries(guards: Guards, script: str, events: list[str]) -> Values:
    listed: dict[str, list[Any]] = {}
    for event in events:
        for listener in guards.events[event]:
            handler = {"command": f"python3 {script} {event}", **guards.handler}
            matcher = {"matcher": listener.matcher} if listener.matcher else {}
            entry = matcher | ({"hooks": [handler]} if guards.grouped else handler)
            listed.setdefault(listener.event, []).append(entry)
    return {"hooks": listed}

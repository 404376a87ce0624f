"""The health of the installation."""

import os
import shutil
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from windsurf_context.clients import HOOKS, SERVERS
from windsurf_context.core.advice import Advice, Do
from windsurf_context.core.errors import ContextError
from windsurf_context.core.files import barrier_to
from windsurf_context.core.meaning import files as model_files
from windsurf_context.core.settings import Settings
from windsurf_context.core.wording import counted
from windsurf_context.service import Request, connecting
from windsurf_context.service.listing import scan_alone
from windsurf_context.store import conversations, headers
from windsurf_context.store.connection import reading
from windsurf_context.store.upkeep import health
from windsurf_context.windsurf import locations


class Finding(NamedTuple):
    topic: str
    place: str
    finding: str
    ok: bool = True


def diagnose(request: Request) -> list[Finding]:
    settings = request.settings
    try:
        findings = [Finding("store", str(settings.store), health(settings.store))]
    except ContextError as error:
        findings = [Finding("store", str(settings.store), str(error), ok=False)]
    found = scan_alone(request)
    tally = f"{counted(len(found.sources), 'source')}, {len(found.skipped):,} skipped"
    findings.append(Finding("workspace", request.folder, tally))
    findings += _serving(request) if findings[0].ok else []
    model = model_files.status(settings.model)
    findings.append(Finding("model", str(settings.model), model.message, ok=model.state != "damaged"))
    findings += map(_connection, SERVERS)
    places = [
        *((place.scope, place.path) for place in locations.shared_locations(settings)),
        *(("Memories", folder) for folder in locations.memory_folders(settings)),
        *(("opened folders", folder) for folder in locations.workspace_storage_folders(settings)),
    ]
    looked_for = dict.fromkeys(starmap(_presence, places))
    closed = {finding.place for finding in looked_for if not finding.ok}
    findings += (finding for finding in looked_for if finding.finding != "absent")
    findings += (Finding("withheld", "", entry.message) for entry in found.withheld)
    findings += (Finding("skipped", entry.path, entry.message) for entry in found.skipped if entry.path not in closed)
    return findings + [finding for finding in looked_for if finding.finding == "absent"]


def _presence(topic: str, path: Path) -> Finding:
    if barrier := barrier_to(path):
        return Finding("closed folder", barrier.folder, barrier.refusal.message, ok=False)
    return Finding(topic, str(path), "found" if os.path.lexists(path) else "absent")


def _serving(request: Request) -> list[Finding]:
    """Why the hook would be silent here."""
    with reading(request.settings.store) as db:
        workspace = request.workspace(db)
        rules = headers.load_headers(db, headers.visible(workspace))
    served = f"{counted(len(rules), 'source')} to serve" if rules else "nothing was imported, so no rule is served"
    findings = [Finding("import", workspace.root, served)]
    records = conversations.folder_beside(request.settings.store)
    if os.path.lexists(records) and not (os.path.isdir(records) and os.access(records, os.W_OK | os.X_OK)):
        findings.append(
            Finding("hook", records, "It cannot keep its records here, so it is silent. Delete this.", False)
        )
    return findings


def _connection(client: str) -> Finding:
    hooks = HOOKS.get(client)
    place = (hooks or SERVERS[client]).file()
    try:
        entries = connecting.entries(client)
    except ContextError as error:
        return Finding(client, place, f"unknown. {error}")
    if not entries:
        return Finding(client, place, "connected by the plugin" if connecting.has_plugin(client) else "not connected")
    if gone := next((entry.program for entry in entries if entry.program and not shutil.which(entry.program)), None):
        return Finding(client, place, f"connected to {gone}, which is gone. Connect it again.", ok=False)
    wanted = {"", *(listener.event for listener in hooks.listeners)} if hooks else {""}
    if lacking := sorted(wanted - {entry.event for entry in entries}):
        names = ", ".join(f"the hook {event}" if event else "the server" for event in lacking)
        return Finding(client, place, f"partly connected: it lacks {names}. Connect it again.")
    flags = dict.fromkeys(flag for entry in entries for flag in entry.flags)
    notes = [f"connected, with {' '.join(flags)}." if flags else "connected.", hooks.approval if hooks else ""]
    store = str(Settings.from_environment().store)
    if any(entry.event and "_DB=" in entry.command and store not in entry.command for entry in entries):
        notes.append("Its hooks read another store than this one.")
    return Finding(client, place, " ".join(filter(None, notes)))


def steps_after_connecting(settings: Settings) -> list[Advice]:
    model = model_files.status(settings.model)
    importing = Do("import", before="Only what was imported is served:", after="in each project")
    return [importing, *([model.message, *model.advice] if model.advice else [])]

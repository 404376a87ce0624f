"""The health of the installation."""

import os
from typing import NamedTuple

from windsurf_context.core.errors import ContextError
from windsurf_context.core.wording import counted
from windsurf_context.service import Request
from windsurf_context.service.listing import scan_alone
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
    places = [
        *((place.scope, place.path) for place in locations.shared_locations(settings)),
        *(("Memories", folder) for folder in locations.memory_folders(settings)),
        *(("opened folders", folder) for folder in locations.workspace_storage_folders(settings)),
    ]
    findings += (Finding(topic, str(path), "found") for topic, path in places if os.path.lexists(path))
    findings += (Finding("withheld", "", entry.message) for entry in found.withheld)
    findings += (Finding("skipped", entry.path, entry.message) for entry in found.skipped)
    return findings + [Finding(topic, str(path), "absent") for topic, path in places if not os.path.lexists(path)]

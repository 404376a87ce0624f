"""Why a stored source is not among today's."""

import os
from pathlib import PurePosixPath

from windsurf_context.core.model import Fate, Record, Source
from windsurf_context.sources.scan import Scan
from windsurf_context.windsurf.locations import BRANDS

_NOTHING_TO_IMPORT = ("empty", "duplicate", "shadowed", "generated")


class Fates:
    def __init__(self, scan: Scan) -> None:
        self._workspace = scan.workspace
        self._reasons = {entry.path: entry.reason for entry in scan.skipped if entry.count is None}

    def __call__(self, record: Record) -> Fate:
        source = record.source
        if source.kind == "memory" and source.owner not in self._workspace.memory_owners:
            return "unasked"
        reason = self._reasons.get(source.path)
        if reason in _NOTHING_TO_IMPORT:
            return "missing" if source.kind == "memory" else "emptied"
        if reason or any(
            self._reasons.get(str(up)) in ("unreadable", "outside_workspace")
            for up in PurePosixPath(source.path).parents
        ):
            return "unreadable"
        kept_folder = any(
            os.path.isdir(os.path.join(self._workspace.root, folder)) for folder in _rules_folders(source)
        )
        return "retired" if kept_folder else "missing"


def _rules_folders(source: Source) -> list[str]:
    """While one of these exists, the source was deleted on purpose, and not by moving away from Windsurf."""
    path = PurePosixPath(source.path)
    if source.kind == "memory":
        return []
    if source.kind == "legacy":
        return [os.path.join(source.directory, brand, "rules") for brand in BRANDS]
    if source.kind == "skill":
        return [str(path.parent.parent)]
    if source.kind == "agents":
        return [str(path.parent)]
    named = [up for up in path.parents if up.name.lower() in ("rules", "workflows", "global_workflows")]
    # A sub-folder of rules/ may itself be called workflows/.
    homes = iter([up for up in named if up.parent.name.lower() in BRANDS] or named)
    return [str(path.parent if path.name.lower() == "global_rules.md" else next(homes, path.parent))]

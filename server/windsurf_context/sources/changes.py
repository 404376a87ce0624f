"""Whether the disk has moved on since the import: quick enough to ask on every recall."""

import os
from collections.abc import Iterable, Sequence

from windsurf_context.model import no_progress
from windsurf_context.settings import Scopes, Settings
from windsurf_context.sources.scan import read_all
from windsurf_context.sources.walk import Gates, walk
from windsurf_context.store.records import Header


def changed_paths(
    workspace: str, scopes: Scopes, settings: Settings, stored: Sequence[Header], folders: Iterable[str]
) -> list[str]:
    """Edited, new and deleted files. It looks only where context is known to be, and on the way to `folders`."""
    gates = Gates(settings)
    only = {*folders, *(header.directory for header in stored)}
    listers = [walk(workspace, settings, gates, no_progress, only)] if os.path.isdir(workspace) else []
    listers += (gates.listed[scope] for scope in scopes.shared)

    present = {header.path: header for header in stored if header.state == "present"}
    identities = {(header.scope, header.identity) for header in present.values()}
    changed = set(present)
    for lister in listers:
        changed.difference_update(entry.path for entry in lister.skipped)
        imported_files = {(c.entry.real, c.directory) for c in lister.candidates if c.entry.path in present}
        touched = []
        for candidate in lister.candidates:
            known = present.get(candidate.entry.path)
            # One global_rules.md can shadow another, so those are read together.
            if known and known.stamp == candidate.stamp and candidate.shape != "global_rules":
                changed.discard(known.path)
            elif known or (candidate.entry.real, candidate.directory) not in imported_files:
                touched.append(candidate)
        for source in read_all(touched, workspace, no_progress, []):
            known = present.get(source.path)
            if known and known.content_hash == source.content_hash:
                changed.discard(source.path)
            elif (source.scope, source.identity) not in identities:
                changed.add(source.path)
    return sorted(changed)

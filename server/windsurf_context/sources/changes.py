"""Whether the disk has moved on since the import: quick enough to ask on every recall."""

import os
from collections.abc import Iterable, Sequence

from windsurf_context.core.model import Header, no_progress
from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.sources.scan import read_all
from windsurf_context.sources.walk import Gates, walk


def changed_paths(
    workspace: Workspace, scopes: Scopes, settings: Settings, stored: Sequence[Header], folders: Iterable[str]
) -> list[str]:
    """Edited, new and deleted files. It looks only where context is known to be, and on the way to `folders`."""
    present = {header.path: header for header in stored if header.state == "present"}
    # A skill's stamp covers several files, and one global_rules.md can shadow another, so those are always listed.
    stamps = {path: h.stamp for path, h in present.items() if h.kind != "skill" and h.name.lower() != "global_rules"}
    gates = Gates(settings)
    only = {*folders, *(header.directory for header in stored)}
    listers = (
        [walk(workspace.root, settings, gates, no_progress, only, stamps)] if os.path.isdir(workspace.root) else []
    )
    listers += (gates.listed[scope] for scope in scopes.shared)

    changed = set(present)
    for lister in listers:
        changed.difference_update(lister.untouched, (entry.path for entry in lister.skipped))
        touched = []
        for candidate in lister.candidates:
            known = present.get(candidate.entry.path)
            if known and known.stamp == candidate.stamp and candidate.shape != "global_rules":
                changed.discard(known.path)
            else:
                touched.append(candidate)
        if not touched:
            continue
        # A twin of an imported source, by its text or through a link, is nothing new.
        identities = {(header.scope, header.identity) for header in present.values()}
        files = {(real, present[path].directory) for path, real in lister.untouched.items()}
        files.update((c.entry.real, c.directory) for c in lister.candidates if c.entry.path in present)
        touched = [c for c in touched if c.entry.path in present or (c.entry.real, c.directory) not in files]
        for source in read_all(touched, workspace.owner, no_progress, []):
            known = present.get(source.path)
            if known and known.content_hash == source.content_hash:
                changed.discard(source.path)
            elif (source.scope, source.identity) not in identities:
                changed.add(source.path)
    return sorted(changed)

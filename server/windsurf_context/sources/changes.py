"""Whether the disk has moved on since the import: quick enough to ask on every recall."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.header import Header
from windsurf_context.core.model import digest, no_progress
from windsurf_context.core.settings import Scopes, Settings
from windsurf_context.core.workspace import Workspace
from windsurf_context.sources.candidates import KINDS, Candidate, Lister
from windsurf_context.sources.scan import read_all
from windsurf_context.sources.walk import Gates, walk

NAMED = 10
"""How many changes are worth naming, and so worth making sure of."""


def changed_paths(
    workspace: Workspace, scopes: Scopes, settings: Settings, stored: Sequence[Header], folders: Iterable[str]
) -> list[str]:
    """Edited, new and deleted files. It looks only where context is known to be, and on the way to `folders`."""
    if not stored:
        return []
    present = {header.path: header for header in stored if header.state == "present"}
    # A skill's stamp covers several files, and one global_rules.md can shadow another, so those are always listed.
    stamps = {path: h.stamp for path, h in present.items() if h.kind != "skill" and h.name.lower() != "global_rules"}
    gates = Gates(settings)
    only = {*folders, *(header.directory for header in stored)}
    is_imported = os.path.isdir(workspace.root) and any(header.scope == "workspace" for header in stored)
    listers = [walk(workspace.root, settings, gates, no_progress, only, stamps)] if is_imported else []
    listers += (gates.listed[scope] for scope in scopes.shared)

    changed: set[str] = set()
    unlisted = set(present)
    for lister in listers:
        unlisted.difference_update(lister.untouched, (candidate.entry.path for candidate in lister.candidates))
        changed.update(_confirmed(_suspects(lister, present), present, workspace.owner))
    # A file that is only ignored now, or in a closed folder, has not changed.
    changed.update(path for path in unlisted if _is_gone(os.path.join(workspace.root, path)))
    return sorted(changed)


def _is_gone(path: str) -> bool:
    try:
        os.lstat(path)
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


@lru_cache(maxsize=65536)
def _plain_hash(real: str, stamp: str) -> str:
    """What `content_hash` is for a file with nothing to screen. After a checkout, every file needs one."""
    try:
        return digest(read_text(real).rstrip())
    except Refusal:
        return ""


def _suspects(lister: Lister, present: Mapping[str, Header]) -> list[Candidate]:
    """Those that neither their stamp nor their bytes clear. A twin of an imported source is nothing new."""
    touched = [
        candidate
        for candidate in lister.candidates
        if candidate.shape == "global_rules"
        or (known := present.get(candidate.entry.path)) is None
        or known.stamp != candidate.stamp
    ]
    if not touched:
        return []
    files = {(real, present[path].directory) for path, real in lister.untouched.items()}
    files.update((c.entry.real, c.directory) for c in lister.candidates if c.entry.path in present)
    texts = {(h.content_hash, h.scope, h.kind, h.directory, os.path.basename(h.path)) for h in present.values()}

    def is_cleared(candidate: Candidate) -> bool:
        entry = candidate.entry
        if entry.path not in present and (entry.real, candidate.directory) in files:
            return True
        if candidate.support or candidate.shape == "global_rules":
            return False
        text = _plain_hash(entry.real, entry.stamp)
        if known := present.get(entry.path):
            return text == known.content_hash
        return (text, candidate.scope, KINDS[candidate.shape], candidate.directory, entry.name) in texts

    return [candidate for candidate in touched if not is_cleared(candidate)]


def _confirmed(suspects: list[Candidate], present: Mapping[str, Header], owner: str) -> Iterator[str]:
    """Parses only until enough have changed for certain. The suspects after those are counted unread."""
    # Files that may shadow each other must be read together.
    suspects.sort(key=lambda candidate: (candidate.shape != "global_rules", candidate.entry.path))
    identities = {(header.scope, header.identity) for header in present.values()} if suspects else ()
    found = 0
    for first in range(0, len(suspects), NAMED):
        batch = suspects[first : first + NAMED]
        changed = {candidate.entry.path for candidate in batch if found >= NAMED or candidate.entry.path in present}
        for source in read_all(batch, owner, no_progress, []) if found < NAMED else ():
            known = present.get(source.path)
            if known and known.content_hash == source.content_hash:
                changed.discard(source.path)
            elif (source.scope, source.identity) not in identities:
                changed.add(source.path)
        found += len(changed)
        yield from changed

"""Exported rules that may be the only copy left, because their sources never reached this store."""

import os
import posixpath
from collections.abc import Collection, Iterable, Mapping

from windsurf_context.core.markers import Seal
from windsurf_context.windsurf.locations import BRANDS, without_brand


def unknown_sources(seals: Iterable[Seal], held: Collection[str], workspace: str) -> set[str]:
    """The sources, named in markers, of which nothing shows that they were removed on purpose.

    In a teammate's clone a rule can be absent because someone deleted it, or because the team left Windsurf and its
    whole folder went. While at least half of what was exported from such folders is still there, it is the former.
    """
    named = {source for seal in seals for source in seal.sources}
    known = set(map(without_brand, held))
    unknown = {
        path for path in named if without_brand(path) not in known and not os.path.exists(os.path.join(workspace, path))
    }
    branded = {path for path in named if not set(BRANDS).isdisjoint(path.lower().split("/"))}
    return unknown - branded if 2 * len(branded & unknown) <= len(branded) else unknown


def orphaned_files(earlier: Mapping[str, Seal], unknown: set[str]) -> set[str]:
    """The files made from those sources, with all that lies in their skills' folders."""
    files = {path for path, seal in earlier.items() if unknown.intersection(seal.sources)}
    folders = tuple(posixpath.dirname(path) + "/" for path in files if path.endswith("/SKILL.md"))
    return files | {path for path in earlier if path.startswith(folders)}

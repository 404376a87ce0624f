"""One workspace, seen from one of its many folders."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from windsurf_context.core.git import git_root, holds_a_home, in_main_checkout
from windsurf_context.core.settings import Settings, is_within


class Workspace(NamedTuple):
    root: str
    """The folder that its sources' paths start from."""
    owner: str
    """What the store files its rules under: `root`, or the path that it had before it was moved and linked to."""
    folder: str
    """Where the caller stands, and so where relative file names start."""
    checkout: str
    """`root` on the caller's side. It differs in a worktree that gets the main checkout's rules."""
    memory_owners: tuple[str, ...]
    """What the store files its Memories under. New ones go to the first."""


class Known(NamedTuple):
    """The store's owners, and whether each was imported or only holds Memories."""

    imported: Mapping[str, bool]
    settings: Settings

    def workspace(self, folder: str, *, inherit: bool = True) -> Workspace:
        """Without `inherit` the folder has rules of its own, as an import gives it."""
        owners = {os.path.realpath(owner): owner for owner in sorted(self.imported, key=self._claim)}
        imported = {root for root, owner in owners.items() if self.imported[owner]}
        if not inherit:
            imported.add(folder)
        root, checkout = next((pair for pair in self._roots(folder) if pair[0] in imported), (folder, folder))
        home = self._memory_home(root, imported, owners)
        # Earlier releases filed a Memory under the very folder that it was saved from.
        strays = (
            owner
            for owner in self.imported
            if (place := os.path.realpath(owner)) in (folder, home)
            or (self._is_under(place, home) and self._memory_home(place, imported, owners) == home)
        )
        memory_owners = tuple(dict.fromkeys([owners.get(home, home), *strays]))
        return Workspace(root, owners.get(root, root), folder, checkout, memory_owners)

    def _claim(self, owner: str) -> tuple[bool, bool]:
        return self.imported[owner], os.path.realpath(owner) == owner

    def _way_up(self, folder: str) -> Iterator[str]:
        """The folder and its parents, as far as its repository goes, and never to the home folder."""
        yield folder
        while not os.path.lexists(os.path.join(folder, ".git")):
            folder, below = os.path.dirname(folder), folder
            if folder == below or holds_a_home(folder, self.settings) or not self.settings.allows(folder):
                return
            yield folder

    def _main(self, folder: str) -> str:
        main = in_main_checkout(folder, self.settings)
        return main if main and self.settings.allows(main) and not holds_a_home(main, self.settings) else folder

    def _roots(self, folder: str) -> Iterator[tuple[str, str]]:
        """Each folder whose rules it would get, nearest first, with that folder on the caller's side."""
        way = list(self._way_up(folder))
        yield from zip(way, way, strict=True)
        yield from zip(self._way_up(self._main(folder)), way, strict=False)

    def _memory_home(self, folder: str, imported: set[str], owners: Mapping[str, str]) -> str:
        way = list(self._way_up(self._main(folder)))
        if nearest := next((root for root in way if root in imported), None):
            return nearest
        # With no import to go by, only a repository shows that two folders belong together.
        known = [root for root in way if root in owners] if git_root(folder, self.settings) else []
        return known[-1] if known else way[0]

    def _is_under(self, place: str, home: str) -> bool:
        """A folder that is gone may have been another repository."""
        return self.settings.allows(place) and os.path.isdir(place) and is_within(self._main(place), home)

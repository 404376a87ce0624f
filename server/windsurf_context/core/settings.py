"""Where this installation reads and writes, and what its operator allows."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import platformdirs

from windsurf_context.core.advice import Do
from windsurf_context.core.errors import ContextError, cause
from windsurf_context.core.model import Scope
from windsurf_context.core.names import is_plain_name


def real(path: str | Path) -> str:
    return os.path.realpath(os.path.expanduser(path))


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _project_above(folder: str) -> str | None:
    found = re.fullmatch(r"(.+)[/\\]\.(?:windsurf|devin)(?:[/\\](?:rules|workflows|skills))?", folder)
    return found[1] if found else None


@dataclass(frozen=True, slots=True)
class Scopes:
    """The scopes that a call asked for."""

    include_global: bool = False
    include_enterprise: bool = False

    def __contains__(self, scope: Scope) -> bool:
        return {"workspace": True, "global": self.include_global, "enterprise": self.include_enterprise}[scope]

    @property
    def shared(self) -> tuple[Scope, ...]:
        gated: tuple[Scope, ...] = ("global", "enterprise")
        return tuple(scope for scope in gated if scope in self)


@dataclass(frozen=True, slots=True)
class Settings:
    store: Path
    data_folder: Path
    home: Path
    system_folder: Path | None
    roots: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    read_only: bool = False

    @classmethod
    def from_environment(
        cls, *, roots: tuple[str, ...] = (), forbidden: tuple[str, ...] = (), read_only: bool = False
    ) -> "Settings":
        def variable(name: str) -> Path | None:
            value = os.environ.get(f"WINDSURF_CONTEXT_{name}")
            return Path(real(value)) if value else None

        data_folder = platformdirs.user_data_path("windsurf-context", appauthor=False)
        return cls(
            store=variable("DB") or data_folder / "context.db",
            data_folder=data_folder,
            home=variable("HOME") or Path(real("~")),
            system_folder=variable("SYSTEM_DIR"),
            roots=tuple(map(real, roots)),
            forbidden=forbidden,
            read_only=read_only,
        )

    def _replace(self, *, home: Path) -> "Settings":
        return replace(self, home=home)

    def workspace(self, given: str | None, *, must_exist: bool = True) -> str:
        """The real path of a workspace that may be used."""
        given = given or os.environ.get("CLAUDE_PROJECT_DIR")
        if not given:
            raise ContextError(
                "No workspace was given.",
                Do("again", ("workspace",), after="set to the absolute path of the project's folder"),
                Do("workspaces", after="to see the known ones"),
            )
        if not is_plain_name(given) or not is_plain_name(folder := real(given)):
            raise ContextError(f"The path {given!a} holds control characters or is not UTF-8. Rename the folder.")
        if not self.allows(folder):
            raise ContextError(f"{given} is outside the folders this server may use: {', '.join(self.roots)}.")
        if os.path.dirname(folder) == folder:
            raise ContextError(f"{folder} is the file system's root. Pass the absolute path of a project's folder.")
        if os.path.isfile(folder):
            raise ContextError(f"{folder} is a file, not a folder. Pass the project's folder as the workspace.")
        if (project := _project_above(folder)) and project not in (str(self.home), real("~")):
            raise ContextError(f"{folder} is Windsurf's folder inside a project. Pass the project's folder: {project}")
        if must_exist:
            try:
                os.scandir(folder).close()
            except FileNotFoundError:
                raise ContextError(f"The folder {folder} does not exist. Check the workspace's path.") from None
            except OSError as error:
                raise ContextError(f"Cannot open the folder {folder}: {cause(error)}. Check its path.") from None
        return folder

    def allows(self, folder: str) -> bool:
        return not self.roots or any(is_within(folder, root) for root in self.roots)

    def require_allowed(self, *scopes: str) -> None:
        for scope in scopes:
            if scope in self.forbidden:
                argument = "memory_workspaces" if scope == "other-memories" else f"include_{scope}"
                raise ContextError(f"This server runs with --forbid {scope}.", Do("again", without=(argument,)))

    def require_writable(self) -> None:
        if self.read_only:
            raise ContextError("This server runs with --read-only, so nothing was written. Previews still work.")

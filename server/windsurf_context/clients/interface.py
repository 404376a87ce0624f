"""What the rest of the program may ask about another agent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

Mode = Literal["always", "files", "described", "manual"]


class Applies(NamedTuple):
    """When an exported rule is to apply."""

    mode: Mode
    globs: Sequence[str] = ()
    description: str = ""
    name: str = ""


class Rules(NamedTuple):
    folder: str
    suffix: str
    header: Callable[[Applies], list[str] | None]
    """The lines of a rule's frontmatter, or None if it has to be a skill."""


class Files(NamedTuple):
    """The files that it reads in a project."""

    target: str
    next_step: str
    skills: str
    rules: Rules | None = None
    """Without a rules folder, what is always on goes into AGENTS.md."""
    user_folder: tuple[str, str] | None = None
    """The variable that names the user's own settings folder, and that folder's name in a project and in the home."""
    hides_agents_md: tuple[str, ...] = ()
    """Files beside which it reads AGENTS.md only through an `@` import."""
    agents_md_bytes: int | None = None
    manual_skill: Mapping[str, str] = {}
    """The files that keep a skill from starting by itself, where its frontmatter does not."""
    runs_in_skills: str | None = None
    """A pattern for text that it runs when a skill starts."""
    bare_globs_float: bool = False
    """It may match a glob with no slash at any depth."""


class Server(NamedTuple):
    """Where its MCP servers are set up."""

    where: str
    key: str = "mcpServers"
    extra: Mapping[str, str] = {}
    add_command: Callable[[str, Sequence[str], Mapping[str, str]], list[str]] | None = None
    """Its own command for that, from the server's name, command and environment."""


class Client(NamedTuple):
    name: str
    files: Files | None = None
    server: Server | None = None

"""What the rest of the program may ask about another agent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

Mode = Literal["always", "files", "described", "manual"]
Tool = Literal["shell", "read", "write", "edit", "grep", "glob", "list", "search", "fetch", "todo", "ask"]
Values = dict[str, Any]
ANY_MCP_TOOL = "MCP:{}"
Moment = Literal["start", "prompt", "read", "write"]


class Applies(NamedTuple):
    """When an exported rule is to apply."""

    mode: Mode
    globs: Sequence[str] = ()
    description: str = ""
    name: str = ""
    is_workflow: bool = False


class Rules(NamedTuple):
    folder: str
    suffix: str
    header: Callable[[Applies], list[str] | None]
    """The lines of a rule's frontmatter, or None if it has to be a skill."""


class Commands(NamedTuple):
    """Its slash commands, where a skill cannot be kept from starting by itself."""

    folder: str
    suffix: str
    render: Callable[[str, str, str], str]
    """The file, from a marker, a description and a prompt."""
    cannot_hold: str
    """A pattern for text that it would act on in a prompt, and that has no escape."""


class Guards(NamedTuple):
    """How it runs a project's hooks."""

    file: str
    events: Mapping[str, Sequence["Listener"]]
    """By Cascade's event."""
    script: str
    """The words after `python3` that run the project's file `{path}`."""
    handler: Mapping[str, object]
    grouped: bool = True
    frame: Mapping[str, object] = {}
    also_run_by: str = ""
    approval: str = ""


class Denials(NamedTuple):
    """How it is kept from reading files."""

    file: str
    caveat: str
    entries: Callable[[Sequence[str], Values, bool], Values | None] | None = None
    """The settings for these globs, given the user's own and whether they are for every project. None if the user's
    rule them out. Without this, `file` is an ignore file."""
    binds_commands: bool = False


class Files(NamedTuple):
    """The files that it reads in a project."""

    target: str
    title: str
    mark: str
    """Its name in a marker. Targets that write the same files share one."""
    next_step: str
    skills: str
    servers: str
    """Where a project's MCP servers are set up."""
    rules: Rules | None = None
    """Without a rules folder, what is always on goes into AGENTS.md."""
    commands: Commands | None = None
    lone_skills: Rules | None = None
    """Another place for a skill that is one file."""
    also_reads: tuple[str, ...] = ()
    """Other agents' folders."""
    user_folder: tuple[str, str] | None = None
    """The variable that names the user's own settings folder, and that folder's name in a project and in the home."""
    guards: Guards | None = None
    denials: Denials | None = None
    context: tuple[str, Callable[[int | None, Sequence[str], Values], Values], Values] | None = None
    """A settings file and what it must hold, given the bytes of the root's AGENTS.md (None if no AGENTS.md is needed),
    the skills that must stay manual, and the user's own settings. Then the defaults that this would replace."""
    hides_agents_md: tuple[str, ...] = ()
    """Files beside which it reads AGENTS.md only through an `@` import."""
    overrides_agents_md: str | None = None
    nested_agents_md: Literal["always", "from_there", "never"] = "always"
    """When it reads the AGENTS.md of a sub-folder."""
    agents_md_bytes: tuple[str, int] | None = None
    """The setting that limits how much of it is read, and its default."""
    manual_skill: Mapping[str, str] = {}
    """The files that keep a skill from starting by itself, where its frontmatter does not."""
    acts_on_in_skills: Mapping[str, str] = {}
    """Patterns for text that it runs or fills in when a skill starts, each with its escape."""
    attaches_in: tuple[str, ...] = ()
    """The forms of exported file in which `@path` loads that file."""
    built_ins: Sequence[str] = ()
    tools: Mapping[Tool, str] = {}
    mcp_tool: str = ANY_MCP_TOOL
    bare_globs_float: bool = False
    """It may match a glob with no slash at any depth."""

    @property
    def own_folders(self) -> list[str]:
        return [self.skills, *(kind.folder for kind in (self.rules, self.commands, self.lone_skills) if kind)]

    @property
    def folders(self) -> list[str]:
        return [*self.own_folders, *self.also_reads]


class Server(NamedTuple):
    """Where its MCP servers are set up."""

    file: Callable[[], str]
    """The user's settings file."""
    key: str = "mcpServers"
    extra: Mapping[str, object] = {}
    add_command: Callable[[str, Sequence[str], Mapping[str, str]], list[str]] | None = None
    """Its own command for that, from the server's name, command and environment."""


class Event(NamedTuple):
    """What a hook was told, in no client's dialect."""

    moment: Moment
    conversation: str
    folder: str
    history: Literal["kept", "copied", "lost"] = "lost"
    """At a start: what became of the context that hooks gave before. A copy has a new conversation's name."""
    catches_up: bool = False
    """The conversation began anew with no event to say so, so what comes at a start is due now."""
    prompt: str = ""
    files: Sequence[str] = ()
    command: str = ""
    """A shell command, whose words may name files."""
    attached: Sequence[str] = ()
    """The files that it put into the prompt itself."""


class Listener(NamedTuple):
    """One event that our hook is set up for."""

    event: str
    matcher: str = ""
    parts: int = 1
    """How many entries it gets, each of which carries as much as one may."""


class Hooks(NamedTuple):
    """How it runs a user's hooks, and what it has loaded without them."""

    file: Callable[[], str]
    listeners: Sequence[Listener]
    handler: Callable[[Sequence[str]], dict[str, object]]
    """The entry that runs these words."""
    event: Callable[[Mapping[str, Any]], Event | None]
    reply: Callable[[str, str], dict[str, object]]
    """The answer to an event of this name that gives the model this text."""
    most: int
    """The characters of one answer that reach the model."""
    instructions: Callable[[str, str], list[str]]
    """The files that it has loaded when it began in one folder and has read a file in another."""
    skills: Callable[[str], list[str]]
    """The folders whose skills it offers when it began in this one."""
    follows_imports: bool = False
    """An `@path` in one of its instruction files loads that file too."""
    loads_on_write: bool = True
    """Writing a new file loads the AGENTS.md of its folders, as reading does."""
    grouped: bool = True
    """An event lists groups of entries, and not the entries themselves."""
    frame: Mapping[str, object] = {}
    """What else its hooks file must hold."""
    approval: str = ""
    """What the user must do before they run."""
    context_command: Callable[[Sequence[str], Mapping[str, str], Sequence[str]], str] | None = None
    """The shell command that prints the always-on rules at the start, from its words, environment and flags."""


class Client(NamedTuple):
    name: str
    files: Files | None = None
    server: Server | None = None
    hooks: Hooks | None = None

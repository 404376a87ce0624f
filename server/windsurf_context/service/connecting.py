"""Puts the server and the hooks into a client's settings for the user, and takes them out again."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from windsurf_context.clients import HOOKS, SERVERS
from windsurf_context.core.errors import ContextError, cause
from windsurf_context.core.files import Refusal
from windsurf_context.core.settings import Settings
from windsurf_context.export.settings_files import Values, parse, rewritten
from windsurf_context.service.launch import NAME, VARIABLES, Launch, command_line, prints_context, runs_hook
from windsurf_context.store.connection import writing


class Entry(NamedTuple):
    """One of ours in a settings file."""

    event: str
    """Empty for the server."""
    command: str
    program: str = ""
    """Known for the server, whose entry names it apart."""

    @property
    def flags(self) -> list[str]:
        return re.findall(r"--(?:include-\w+|read-only|root|forbid [\w-]+)", self.command)


class FileChange(NamedTuple):
    path: str
    before: str
    after: str
    removed: list[Entry]
    added: list[Entry]


def entries(client: str) -> list[Entry]:
    """What the client's settings hold of ours."""
    found = []
    for path in _files(client):
        with _about(path):
            found += _ours(client, path, parse(path, _read(path)))
    return found


def has_plugin(client: str) -> bool:
    path = (HOOKS.get(client) or SERVERS[client]).file()
    plugins = parse(path, _read(path)).get("enabledPlugins")
    return isinstance(plugins, dict) and any(name.startswith(f"{NAME}@") and plugins[name] for name in plugins)


def plan(client: str, launch: Launch | None) -> list[FileChange]:
    """With no `launch`, what disconnects it."""
    changes = []
    for path in _files(client):
        with _about(path):
            before = _read(path)
            old = parse(path, before)
            new = deepcopy(old)
            if path == SERVERS[client].file():
                _set_server(new, client, launch)
            if client in HOOKS and path == HOOKS[client].file():
                _set_hooks(new, client, launch)
            if new != old:
                was, now = _ours(client, path, old), _ours(client, path, new)
                removed, added = [e for e in was if e not in now], [e for e in now if e not in was]
                changes.append(FileChange(path, before, rewritten(path, before, new), removed, added))
    return changes


def dropped_flags(changes: list[FileChange]) -> list[str]:
    """Those that the earlier set-up had, and the new one lacks."""
    before = {flag for change in changes for entry in change.removed for flag in entry.flags}
    return sorted(before.difference(*(entry.flags for change in changes for entry in change.added)))


def apply(client: str, launch: Launch | None) -> None:
    """Plans afresh, since a running client rewrites its settings while the user reads."""
    for change in plan(client, launch):
        with _about(change.path, "Run this again to finish."):
            _write(Path(change.path), change.after)
    if launch:
        # An older store would be brought up to date in memory at every event. The doctor reports what fails here.
        with suppress(ContextError), writing(Settings.from_environment().store, create=False):
            pass


def _files(client: str) -> list[str]:
    return list(dict.fromkeys(side[client].file() for side in (SERVERS, HOOKS) if client in side))


@contextmanager
def _about(path: str, outcome: str = "Nothing was changed.") -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ContextError(f"{path}: {refusal.message} {outcome}", code="conflict") from None
    except UnicodeError:
        raise ContextError(f"{path} is not UTF-8 text. Save it as UTF-8. {outcome}", code="conflict") from None
    except OSError as error:
        raise ContextError(f"Cannot use {path}: {cause(error)}. Check its permissions. {outcome}") from None


def _read(path: str) -> str:
    try:
        return Path(path).read_bytes().decode()
    except FileNotFoundError:
        return ""


def _write(path: Path, text: str) -> None:
    """In one step, and through a link, as a dotfile manager's. A file that held only our entries goes."""
    if text.strip() in ("", "{}") and not path.is_symlink():
        path.unlink()
        return
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=real.parent, prefix=f".{NAME}-") as folder:
        staged = Path(folder, real.name)
        staged.touch(0o600)
        staged.write_bytes(text.encode())
        if real.exists():
            shutil.copymode(real, staged)
        staged.replace(real)


def _table(values: Values, key: str) -> Values:
    table = values.get(key, {})
    if not isinstance(table, dict):
        raise Refusal("conflict", f"Its `{key}` is not a table of entries. Correct it, and try again.")
    return table


def _put(values: Values, key: str, content: Any) -> None:
    """What we emptied goes, and what was empty stays."""
    if content:
        values[key] = content
    elif values.get(key):
        del values[key]


def _set_server(values: Values, client: str, launch: Launch | None) -> None:
    key = SERVERS[client].key
    servers = dict(_table(values, key))
    if launch:
        # What the user added to the entry stays, such as a variable or a list of approved tools.
        old, new = _table(servers, NAME), launch.server_entry(client)
        theirs = {name: value for name, value in _table(old, "env").items() if name not in VARIABLES}
        servers[NAME] = {**old, **{name: value for name, value in new.items() if name != "env"}}
        _put(servers[NAME], "env", {**theirs, **launch.environment})
    else:
        servers.pop(NAME, None)
    _put(values, key, servers)


def _set_hooks(values: Values, client: str, launch: Launch | None) -> None:
    wanted = launch.hook_entries(client) if launch else {}
    events = dict(_table(values, "hooks"))

    def is_theirs(handler: object) -> bool:
        return not (runs_hook(handler, client) or (launch and prints_context(handler)))

    for event in {**events, **wanted}:
        groups, ours = events.get(event, []), wanted.get(event, [])
        if isinstance(groups, list):
            kept = [rest for group in groups for rest in ([group] if group in ours else _only(is_theirs, group))]
            _put(events, event, kept + [group for group in ours if group not in kept])
        elif ours:
            raise Refusal("conflict", f"Its `hooks.{event}` is not a list. Correct it, and try again.")
    _put(values, "hooks", events)
    frame = HOOKS[client].frame
    if launch:
        values.update({key: value for key, value in frame.items() if key not in values})
    elif values == frame:
        values.clear()


def _handlers(group: object) -> list[Any]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else [group]


def _only(wanted: Callable[[object], bool], group: Any) -> list[Any]:
    """The group with only the wanted handlers, if any is left."""
    kept = list(filter(wanted, _handlers(group)))
    return [group] if kept == _handlers(group) else [{**group, "hooks": kept}] if kept else []


def _ours(client: str, path: str, values: Values) -> list[Entry]:
    found = []
    if path == SERVERS[client].file() and NAME in (servers := _table(values, SERVERS[client].key)):
        found.append(Entry("", command_line(servers[NAME]), str(_table(servers, NAME).get("command", ""))))
    if client in HOOKS and path == HOOKS[client].file():
        for event, groups in _table(values, "hooks").items():
            handlers = (handler for group in groups for handler in _handlers(group)) if isinstance(groups, list) else ()
            found += (Entry(event, command_line(h)) for h in handlers if runs_hook(h, client) or prints_context(h))
    return found

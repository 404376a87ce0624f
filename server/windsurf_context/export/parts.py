"""A part of an export that lives in the user's settings files. Its manifest records which entries are ours."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from windsurf_context.clients.interface import Values
from windsurf_context.core.files import Refusal
from windsurf_context.core.markers import Origin, Seal
from windsurf_context.export import manifests, settings_files
from windsurf_context.export.compare import Operation
from windsurf_context.export.destination import Blocked, Destination
from windsurf_context.export.job import Job, Output


class Part(NamedTuple):
    name: str
    groups: Sequence[str]
    file: str
    entries: Callable[[Values], Values] = lambda _: {}
    """What the file must hold, given the user's own settings in it."""
    outputs: Sequence[Output] = ()
    origins: Sequence[Origin] = ()
    frame: Mapping[str, object] = {}
    """What the file needs once it has our entries. The user's own may come to need it, so it is not taken back."""


class Settings:
    """The settings files, as the parts change them one after another."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._changes: dict[str, tuple[Part, Values, Values]] = {}

    def add(self, job: Job, part: Part, earlier: Mapping[str, Seal]) -> None:
        manifest = manifests.of_part(job.home, part.name)
        seal = earlier.get(manifest)
        before = manifests.entries(self._destination.text(manifest)) if seal and seal.intact else {}
        own: Values = {}
        with suppress(Refusal):  # It is refused again, and reported, when the change is made.
            text = self._destination.text(part.file, may_be_link=True)
            own = settings_files.parse(part.file, settings_files.merged(part.file, text, {}, before))
        entries = _not_in(part.entries(own), own)
        if entries or part.outputs:
            made_from = [origin[:2] for origin in part.origins]
            job.add(manifests.with_manifest(manifest, part.outputs, part.groups, entries=entries, made_from=made_from))
        if entries or before:
            self._changes[manifest] = part, entries, before

    def applied(self, operations: list[Operation], bundles: Mapping[str, str | None]) -> list[Operation]:
        """Adds the settings files. A part is changed whole or not at all."""
        able = {op.path for op in operations if op.action != "conflict" and not op.is_spared}
        files: dict[str, Operation] = {}
        for manifest, (part, entries, before) in self._changes.items():
            so_far = files.get(part.file)
            if manifest in able and not (so_far and so_far.action == "conflict"):
                files[part.file] = self._merged(so_far, part, entries, before)
        conflicts = {file for file, operation in files.items() if operation.action == "conflict"}
        failed = {manifest for manifest, (part, *_) in self._changes.items() if part.file in conflicts}
        operations = [op for op in operations if bundles.get(op.path) not in failed]
        # An entry never names a file that is not there, wherever a kill falls.
        changed = [op for op in files.values() if op.old is not None or op.action != "delete"]
        return sorted([*operations, *changed], key=lambda op: op.action == "delete")

    def _merged(self, so_far: Operation | None, part: Part, entries: Values, before: Values) -> Operation:
        file = part.file
        try:
            old = self._destination.read(file, may_be_link=True)
            text = ((so_far.new if so_far else old) or b"").decode()
            theirs = settings_files.parse(file, text)
            if entries:
                text = settings_files.rewritten(file, text, _with_lists(_framed(theirs, part.frame), entries))
            text = settings_files.merged(file, text, entries, before)
            if not entries and settings_files.parse(file, text) == part.frame:
                text = settings_files.rewritten(file, text, {})
            new = text.encode()
        except UnicodeDecodeError:
            return Operation(file, "conflict", message="It is not UTF-8 text. Save it as UTF-8.")
        except (Blocked, Refusal) as error:
            return Operation(file, "conflict", message=str(error))
        if new.strip() in (b"", b"{}") and not os.path.islink(self._destination.root / file):
            return Operation(file, "delete", old, message="It held nothing but entries of an export.")
        return Operation(file, "create" if old is None else "unchanged" if new == old else "update", old, new)


def _not_in(ours: Values, theirs: Values) -> Values:
    """What the user already has is theirs, and is never taken back."""
    rest = {}
    for key, value in ours.items():
        other = theirs.get(key)
        if isinstance(value, dict) and isinstance(other, dict):
            value = _not_in(value, other)
        elif isinstance(value, list) and isinstance(other, list | str):
            value = [member for member in value if member not in ([other] if isinstance(other, str) else other)]
        if value and value != other:
            rest[key] = value
    return rest


def _framed(theirs: Any, frame: Any) -> Any:
    if isinstance(theirs, dict) and isinstance(frame, dict):
        return theirs | {key: _framed(theirs[key], value) if key in theirs else value for key, value in frame.items()}
    return theirs


def _with_lists(theirs: Any, ours: Any) -> Any:
    """A setting that takes one name or several must be a list to gain ours."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return {key: _with_lists(value, ours.get(key)) for key, value in theirs.items()}
    return [theirs] if isinstance(theirs, str) and isinstance(ours, list) else theirs

"""What an export would do to each file. It changes only what is ours, unedited, and not a last copy."""

import os
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from windsurf_context.core import markers
from windsurf_context.core.markers import Seal
from windsurf_context.core.model import FileAction
from windsurf_context.export import manifests
from windsurf_context.export.copies import Copies
from windsurf_context.export.destination import FOREIGN, Blocked, Destination
from windsurf_context.export.job import Block, Output

_EDITED = "It was edited since it was exported, so it is left alone. Delete it to export it afresh."
_EDITED_BLOCK = (
    "Its managed block was edited, so it is left alone. Move your text out of the block, and delete the block."
)
_EDITED_ORPHAN = "Its source is gone, but it was edited, so it stays. Delete it, or the marker in it."
_WIDER = "It holds an export of more than was asked for now. Ask for that too, or choose another path."
_LEFT_OVER = "Its source is gone or excluded, or now goes elsewhere. To keep an exported rule, delete its marker line."
_LAST_COPY = "It may be the only copy of a text which this store has never held, so it is kept."
_UNSEEN = "This store never held the text that goes. Check that its source on disk is the newer of the two."
_PRUNED = "This store never held the text that goes, so it cannot be brought back from there."


class Operation(NamedTuple):
    path: str
    action: FileAction
    old: bytes | None = None
    new: bytes | None = None
    source: str | None = None
    message: str | None = None
    executable: bool | None = None
    """None leaves the file's mode as it is."""

    @property
    def changes(self) -> bool:
        return self.action in ("create", "update", "delete")

    @property
    def is_spared(self) -> bool:
        return self.message == _LAST_COPY


@dataclass(frozen=True, slots=True)
class Comparison:
    destination: Destination
    asked: frozenset[str]
    """The groups of this call. Output of other groups is never changed."""
    copies: Copies
    prune: bool

    def must_keep(self, seal: Seal) -> bool:
        return not self.prune and self.copies.is_last(seal)

    def files(self, outputs: Mapping[str, Output], earlier: Mapping[str, Seal]) -> list[Operation]:
        stale = {path: seal for path, seal in earlier.items() if path not in outputs and seal.groups <= self.asked}
        operations = [self._wanted(output, earlier.get(path)) for path, output in outputs.items()]
        # A skill's files go before the manifest that lists them, and personal files before their .gitignore.
        order = sorted(stale, key=lambda path: (path.endswith(".gitignore"), manifests.is_manifest(path), path))
        operations += (self._unwanted(path, stale[path]) for path in order)

        bundles = {path: file.bundle for files in (stale, outputs) for path, file in files.items()}
        essential = {path for path, output in outputs.items() if output.essential}
        # A hook's script is of no use without its adapter, nor a skill's files without their SKILL.md.
        essential |= {path for path, seal in stale.items() if path.endswith("/SKILL.md") or seal.bundle in stale}
        stopped = {bundles[op.path] for op in operations if op.action == "conflict" and op.path in essential}
        stopped |= {earlier[op.path].bundle for op in operations if op.is_spared}
        stopped.discard(None)
        operations = [op for op in operations if bundles[op.path] not in stopped or not op.changes]
        going = {op.path for op in operations if op.action == "delete"}
        staying = {stale[path].bundle for path in stale.keys() - going}
        return [
            op
            for op in operations
            if not (op.path in going and manifests.is_manifest(op.path) and bundles[op.path] in staying)
            and not (op.path in going and self._still_hides(op.path, stale[op.path], {*going, *outputs}))
        ]

    def _still_hides(self, path: str, seal: Seal, accounted_for: set[str]) -> bool:
        """Our .gitignore stays while any file beside it may be personal, marked or not."""
        folder, name = posixpath.split(path)
        is_ours = name == ".gitignore" and not seal.origins
        return is_ours and not accounted_for.issuperset(self.destination.files_under(folder))

    def _unwanted(self, path: str, seal: Seal) -> Operation:
        if not seal.intact:
            return Operation(path, "conflict", message=_EDITED_ORPHAN)
        return self._guarded(Operation(path, "delete", self.destination.read(path), message=_LEFT_OVER), seal)

    def _wanted(self, output: Output, seal: Seal | None) -> Operation:
        executable = output.executable if output.exact else None
        operation = Operation(output.path, "conflict", None, output.content, output.source, None, executable)
        try:
            old = self.destination.read(output.path)
        except Blocked as blocked:
            return operation._replace(message=str(blocked))
        operation = operation._replace(old=old)
        if old is None:
            return operation._replace(action="create")
        if markers.content_hash(old) == markers.content_hash(output.content):
            differs = seal and seal.groups <= self.asked and output.exact and not self._is_exactly(output, old)
            return operation._replace(action="update" if differs else "unchanged")
        if seal is None or not seal.intact:
            return operation._replace(message=_EDITED if seal else FOREIGN)
        if not seal.groups <= self.asked:
            return operation._replace(message=_WIDER)
        return self._guarded(operation._replace(action="update"), seal)

    def _is_exactly(self, output: Output, old: bytes) -> bool:
        return old == output.content and (os.name == "nt" or self.destination.runs(output.path) == output.executable)

    def _guarded(self, operation: Operation, seal: Seal, *, is_wanted: bool | None = None) -> Operation:
        if self.must_keep(seal):
            blocks_something = operation.action == "update" if is_wanted is None else is_wanted
            return operation._replace(action="conflict" if blocks_something else "unchanged", message=_LAST_COPY)
        if self.copies.is_stored(seal):
            return operation
        return operation._replace(message=_PRUNED if self.copies.is_last(seal) else _UNSEEN)

    def block(self, path: str, content: Block | None) -> Operation | None:
        """The managed block of a shared file. Every byte around it stays as it is."""
        try:
            old = self.destination.read(path, may_be_link=True)
            raw = (old or b"").decode()
        except (Blocked, UnicodeDecodeError) as error:
            message = str(error) if isinstance(error, Blocked) else "It is not UTF-8 text. Save it as UTF-8."
            return Operation(path, "conflict", message=message) if content else None
        text = raw.removeprefix("\ufeff")
        newline = "\r\n" if "\r\n" in text else "\n"
        prefix = "" if path.endswith(".md") else "# "
        block = markers.block(*content, prefix).replace("\n", newline) if content else ""
        span, seal = markers.find_block(text), None
        if span is None:
            if not content:
                return None
            gap = "" if not text else newline if text.endswith("\n") else newline * 2
            new = text + gap + block + newline
        else:
            before, current, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
            seal = markers.read_seal(current)
            if not (seal and seal.intact and seal.groups <= self.asked):
                return Operation(path, "conflict", message=_EDITED_BLOCK) if content else None
            new = before + block + after if content or after.strip() else before.removesuffix(newline)
        action: FileAction = "create" if old is None else "unchanged" if new == text else "update"
        operation = Operation(path, action, old, (raw[: len(raw) - len(text)] + new).encode())
        # A block that names no source holds only an import line.
        if seal is None or new == text or not seal.sources:
            return operation
        if not new and not os.path.islink(self.destination.root / path):
            operation = Operation(path, "delete", old)
        return self._guarded(operation, seal, is_wanted=content is not None)

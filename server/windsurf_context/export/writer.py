"""Compares an export with the disk, and writes it without touching what is not ours."""

import json
import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from windsurf_context.core import markers
from windsurf_context.core.errors import ContextError, cause
from windsurf_context.core.markers import Seal
from windsurf_context.core.model import FileAction
from windsurf_context.core.settings import is_within
from windsurf_context.export.job import Block, Output

MANIFEST = ".windsurf-context.json"
_STAGED = ".windsurf-context-tmp"
_LARGEST = 512 * 1024 * 1024

_FOREIGN = "It was not written by an export, so it is left alone. Rename it, or exclude the source."
_EDITED = "It was edited since it was exported, so it is left alone. Delete it to export it afresh."
_LEFT_OVER = "Its source was deleted, renamed, excluded or pruned. To keep an exported rule, delete its marker line."
_EDITED_BLOCK = (
    "Its managed block was edited, so it is left alone. Move your text out of the block, and delete the block."
)


class Operation(NamedTuple):
    path: str
    action: FileAction
    old: bytes | None = None
    new: bytes | None = None
    source: str | None = None
    message: str | None = None
    executable: bool = False


class _Blocked(Exception):
    pass


def content_hash(content: bytes) -> str:
    return markers.text_hash(content.decode("latin-1"))


class Destination:
    """A folder that exports are written under. If it is `confined`, no link may lead out of it."""

    def __init__(self, root: Path, *, confined: bool, gated: Collection[tuple[int, int]] = ()) -> None:
        """`gated` has the device and inode of each global and enterprise file, which a link may have put in here."""
        self._gated = gated
        self.root = root
        self._confined = confined

    def _real(self, path: str) -> Path:
        real = Path(os.path.realpath(self.root / path))
        if self._confined and (not is_within(str(real), str(self.root)) or ".git" in real.relative_to(self.root).parts):
            raise _Blocked("A link on its path leads out of the workspace. Replace the link with a folder or file.")
        return real

    def _read(self, path: str, *, may_be_link: bool = False) -> bytes | None:
        real = self._real(path)
        if not may_be_link and os.path.islink(self.root / path):
            raise _Blocked("It is a link, so it is left alone. Remove the link to export here.")
        try:
            status = real.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST:
                raise _Blocked(_FOREIGN)
            if (status.st_dev, status.st_ino) in self._gated:
                raise _Blocked("It is one of your global or enterprise files, through a link, so it is left alone.")
            return real.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _Blocked(
                f"Its path cannot be used: {cause(error)}. Clear the way, or check the permissions."
            ) from None

    def seal_of(self, path: str) -> Seal | None:
        with suppress(_Blocked):
            return markers.read_seal((self._read(path) or b"").decode("utf-8-sig", "replace"), path)
        return None

    def block_seal(self, path: str) -> Seal | None:
        with suppress(_Blocked):
            text = (self._read(path, may_be_link=True) or b"").decode("utf-8-sig", "replace")
            span = markers.find_block(text)
            return markers.read_seal(text[span[0] : span[1]]) if span else None
        return None

    def earlier_output(self, folders: Iterable[str], target: str) -> dict[str, Seal]:
        """What this target's exports left here, told by the markers alone."""
        found = {}
        for path in (path for folder in folders for path in self._files_under(folder)):
            if path.endswith((".md", ".mdc", "/.gitignore", MANIFEST)) and path not in found:
                seal = self.seal_of(path)
                if seal and target in seal.groups:
                    found[path] = seal
                    if seal.intact and path.endswith(MANIFEST):
                        found |= self._listed_in(path, seal)
        return found

    def _files_under(self, folder: str) -> Iterator[str]:
        with suppress(_Blocked):
            self._real(folder)
            for parent, _, names in os.walk(self.root / folder):
                yield from (Path(parent, name).relative_to(self.root).as_posix() for name in sorted(names))

    def _listed_in(self, manifest: str, seal: Seal) -> dict[str, Seal]:
        found = {}
        folder = posixpath.dirname(manifest)
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            for name, expected in json.loads(self._read(manifest) or b"")["files"].items():
                path = posixpath.normpath(f"{folder}/{name}")
                with suppress(_Blocked):
                    if path.startswith(f"{folder}/") and (content := self._read(path)) is not None:
                        found[path] = Seal(seal.groups, content_hash(content) == expected)
        return found

    def compare(self, outputs: Iterable[Output], earlier: Mapping[str, Seal], asked: frozenset[str]) -> list[Operation]:
        """`asked` is the target with the groups of this call. Output of other groups is never changed."""
        compared = [(output, self._compare_file(output, earlier.get(output.path), asked)) for output in outputs]
        stopped = {output.bundle for output, op in compared if output.essential and op.action == "conflict"}
        operations = [op for output, op in compared if output.bundle not in stopped or op.action == "conflict"]

        wanted = {output.path for output, _ in compared}
        leftovers = {path: seal for path, seal in earlier.items() if path not in wanted and seal.groups <= asked}
        edited = {path for path, seal in leftovers.items() if not seal.intact}
        stopped |= {posixpath.dirname(path) for path in edited if path.endswith("/SKILL.md")}
        # A skill's files go before the manifest that lists them, and personal files before their .gitignore.
        for path in sorted(leftovers, key=lambda path: (path.endswith(".gitignore"), path.endswith(MANIFEST), path)):
            folder = posixpath.dirname(path) + "/"
            still_needed = path.endswith((".gitignore", MANIFEST)) and any(other.startswith(folder) for other in edited)
            if path in edited:
                message = "Its source is gone, but it was edited, so it stays. Delete it, or the marker in it."
                operations.append(Operation(path, "conflict", message=message))
            elif not still_needed and not any(path.startswith(f"{bundle}/") for bundle in stopped):
                operations.append(Operation(path, "delete", self._read(path), message=_LEFT_OVER))
        return operations

    def _compare_file(self, output: Output, seal: Seal | None, asked: frozenset[str]) -> Operation:
        operation = Operation(output.path, "conflict", None, output.content, output.source, None, output.executable)
        try:
            old = self._read(output.path)
        except _Blocked as blocked:
            return operation._replace(message=str(blocked))
        operation = operation._replace(old=old)
        if old is None:
            return operation._replace(action="create")
        if content_hash(old) == content_hash(output.content):
            return operation._replace(action="unchanged")
        if seal is None or not seal.intact:
            return operation._replace(message=_EDITED if seal else _FOREIGN)
        if not seal.groups <= asked:
            return operation._replace(message="It holds an export of more than was asked for now. Choose another path.")
        return operation._replace(action="update")

    def compare_block(self, path: str, content: Block | None, target: str) -> Operation | None:
        """The managed block of a shared file. Every byte around it stays as it is."""
        try:
            old = self._read(path, may_be_link=True)
            raw = (old or b"").decode()
        except (_Blocked, UnicodeDecodeError) as error:
            message = str(error) if isinstance(error, _Blocked) else "It is not UTF-8 text. Save it as UTF-8."
            return Operation(path, "conflict", message=message) if content else None
        text = raw.removeprefix("\ufeff")
        newline = "\r\n" if "\r\n" in text else "\n"
        block = markers.block(content.text, [target], content.sources).replace("\n", newline) if content else ""
        span = markers.find_block(text)
        if span is None:
            if not content:
                return None
            gap = "" if not text else newline if text.endswith("\n") else newline * 2
            new = text + gap + block + newline
        else:
            before, current, after = text[: span[0]], text[span[0] : span[1]], text[span[1] :]
            seal = markers.read_seal(current)
            if not (seal and seal.intact and target in seal.groups):
                return Operation(path, "conflict", message=_EDITED_BLOCK) if content else None
            new = before + block + after if content or after.strip() else before.removesuffix(newline)
        if not new and not os.path.islink(self.root / path) and posixpath.basename(path) == "AGENTS.md":
            return Operation(path, "delete", old)
        action: FileAction = "create" if old is None else "unchanged" if new == text else "update"
        return Operation(path, action, old, (raw[: len(raw) - len(text)] + new).encode())

    def write(self, operations: list[Operation], before_commit: Callable[[], None], *, private: bool) -> None:
        """Every new file is complete on disk before the first takes its place, so a full disk changes nothing."""
        changes = [(op, self._real(op.path)) for op in operations if op.action in ("create", "update", "delete")]
        staged = {
            real: real.with_name(f".{real.name[:100]}.{os.getpid()}{_STAGED}")
            for op, real in changes
            if op.action != "delete"
        }
        made = sorted({folder for real in staged for folder in real.parents if not folder.exists()})
        committing = False
        try:
            for folder in made:
                folder.mkdir(0o700 if private else 0o777, exist_ok=True)
            for operation, real in changes:
                if real in staged:
                    _stage(staged[real], real, operation, private=private)
            before_commit()
            for operation, _ in changes:
                if self._read(operation.path, may_be_link=True) != operation.old:
                    raise ContextError(f"{operation.path} changed during the export. Nothing was written; try again.")
            committing = True
            for _, real in changes:
                staged[real].replace(real) if real in staged else real.unlink()
        except (OSError, _Blocked) as error:
            problem = cause(error) if isinstance(error, OSError) else str(error)
            state = "Some files were written: export again to finish." if committing else "Nothing was written."
            raise ContextError(
                f"Cannot write under {self.root}: {problem}. Check the space and permissions. {state}"
            ) from None
        finally:
            self._tidy(changes, staged.values(), made)

    def _tidy(self, changes: list[tuple[Operation, Path]], staged: Iterable[Path], made: list[Path]) -> None:
        folders = {file.parent for file in staged}
        # This also takes what an export that was killed left behind.
        for file in (file for folder in folders for file in folder.glob(f".*{_STAGED}")):
            with suppress(OSError):
                file.unlink()
        emptied = {
            up for op, real in changes if op.action == "delete" for up in real.parents if self.root in up.parents
        }
        for folder in sorted({*made, *emptied}, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _stage(temporary: Path, real: Path, operation: Operation, *, private: bool) -> None:
    mode = 0o600 if private else 0o777 if operation.executable else 0o666
    temporary.unlink(missing_ok=True)
    with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(operation.new or b"")
        file.flush()
        os.fsync(file.fileno())
    if operation.old is not None:
        temporary.chmod(stat.S_IMODE(real.stat().st_mode) | (0o100 if operation.executable else 0))

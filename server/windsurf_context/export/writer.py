"""Writes an export so that a failure changes nothing, and a kill leaves no file half written."""

import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from windsurf_context.core.errors import ContextError, cause
from windsurf_context.export.compare import Operation
from windsurf_context.export.destination import Blocked, Destination

_STAGED = ".windsurf-context-tmp"


def write(
    destination: Destination, operations: list[Operation], before_commit: Callable[[], None], *, private: bool
) -> None:
    """Every new file is complete on disk before the first takes its place, so a full disk changes nothing."""
    changes = {destination.real(op.path): op for op in operations if op.changes}
    staged = {
        real: real.with_name(f".{real.name[:100]}.{os.getpid()}{_STAGED}")
        for real, op in changes.items()
        if op.action != "delete"
    }
    # These take their place first: a kill must not leave personal text staged where git can see it.
    screens = [real for real, op in changes.items() if op.action == "create" and real.name == ".gitignore"]
    rest = {real: op for real, op in changes.items() if real not in screens}
    made = sorted({folder for real in staged for folder in real.parents if not folder.exists()})
    placed: list[Path] = []
    committing = False
    try:
        _sweep(changes)
        for folder in made:
            folder.mkdir(0o700 if private else 0o777, exist_ok=True)
        for real in screens:
            _stage(staged[real], real, changes[real], private=private)
            _require_unchanged(destination, changes[real])
            placed.append(staged[real].replace(real))
        for real, operation in rest.items():
            if real in staged:
                _stage(staged[real], real, operation, private=private)
        before_commit()
        for operation in rest.values():
            _require_unchanged(destination, operation)
        committing = True
        for real in rest:
            staged[real].replace(real) if real in staged else real.unlink()
    except (OSError, Blocked) as error:
        problem = cause(error) if isinstance(error, OSError) else str(error)
        state = "Some files were written: export again to finish." if committing else "Nothing was written."
        raise ContextError(
            f"Cannot write under {destination.root}: {problem}. Check the space and permissions. {state}"
        ) from None
    finally:
        _remove([*staged.values(), *([] if committing else placed)])
        emptied = {up for real in changes.keys() - staged for up in real.parents if destination.root in up.parents}
        for folder in sorted({*made, *emptied}, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _require_unchanged(destination: Destination, operation: Operation) -> None:
    if destination.read(operation.path, may_be_link=True) != operation.old:
        raise ContextError(f"{operation.path} changed during the export. Nothing was written; try again.")


def _sweep(files: Iterable[Path]) -> None:
    """Takes what an export that was killed left beside these files."""
    _remove(file for folder in {file.parent for file in files} for file in folder.glob(f".*{_STAGED}"))


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()


def _stage(temporary: Path, real: Path, operation: Operation, *, private: bool) -> None:
    mode = 0o600 if private else 0o777 if operation.executable else 0o666
    with open(temporary, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(operation.new or b"")
        file.flush()
        os.fsync(file.fileno())
    if operation.old is not None:
        mode = stat.S_IMODE(real.stat().st_mode)
        if operation.executable is not None:
            mode = mode | (mode & 0o444) >> 2 if operation.executable else mode & ~0o111
        temporary.chmod(mode)

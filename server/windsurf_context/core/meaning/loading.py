"""The model, if there is one, loaded at its first use and then kept."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from windsurf_context.core.meaning.files import FILES

if TYPE_CHECKING:
    from windsurf_context.core.meaning.model import Model


def load(folder: Path) -> "Model | None":
    """Looks at the files each time, so that a running server notices a download or a repair."""
    with suppress(OSError):
        return _load(folder, *(os.stat(folder / file.name).st_mtime_ns for file in FILES))
    return None


@lru_cache(maxsize=1)
def _load(folder: Path, *_stamps: int) -> "Model | None":
    from threading import Thread

    contents: list[bytes | None] = []
    # The checksums are taken while the runtime is imported, which saves a prompt a tenth of its wait.
    checking = Thread(target=lambda: contents.extend([file.read(folder) for file in FILES]))
    checking.start()
    try:
        from windsurf_context.core.meaning.model import Model
    except ImportError:
        return None
    finally:
        checking.join()
    vocabulary, weights = contents
    return Model(vocabulary, weights) if vocabulary and weights else None

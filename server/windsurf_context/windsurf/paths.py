"""Paths as Windsurf writes them."""

import os
import re
from urllib.parse import unquote

from windsurf_context.core.names import is_plain_name
from windsurf_context.core.settings import real

_URI = re.compile(
    r"(?:file://(?:localhost|wsl(?:\.localhost|\$)/[^/]+)?|vscode-remote://wsl\+[^/]+)(/.*)", re.IGNORECASE
)


_DRIVE = re.compile(r"/?([A-Za-z]):(/.*)")


def local_folder(name: str) -> str | None:
    """The real path behind an absolute path or a `file://` URI. None for anything else."""
    if "://" in name:
        uri = _URI.fullmatch(unquote(name))
        name = uri[1] if uri else ""
    if not is_plain_name(name):
        return None
    if drive := _DRIVE.fullmatch(name.replace("\\", "/")):
        # Outside Windows, a drive's path can only be meant as WSL mounts it.
        name = f"{drive[1]}:{drive[2]}" if os.name == "nt" else f"/mnt/{drive[1].lower()}{drive[2]}"
    return real(name) if name.startswith(("/", "~/")) or os.path.isabs(name) else None

"""The folders that Windsurf has opened, and paths as Windsurf writes them."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from windsurf_context.items.screen import is_plain_name
from windsurf_context.settings import Settings, real
from windsurf_context.sources.files import Refusal, read_text
from windsurf_context.sources.locations import workspace_storage_folders

_URI = re.compile(
    r"(?:file://(?:localhost|wsl(?:\.localhost|\$)/[^/]+)?|vscode-remote://wsl\+[^/]+)(/.*)", re.IGNORECASE
)
_DRIVE = re.compile(r"/?([A-Za-z]):(/.*)")
_COMMENT_OR_LAST_COMMA = re.compile(r'("(?>(?:[^"\\]|\\.)*)")|//.*|/\*[\s\S]*?(?:\*/|\Z)|,(?=\s*[\]}])')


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


def opened_folders(settings: Settings) -> set[str]:
    records = (record for storage in workspace_storage_folders(settings) for record in storage.glob("*/workspace.json"))
    return {folder for record in records for folder in _folders(record) if folder}


def _folders(record: Path) -> Iterator[str | None]:
    try:
        data = _read_json(str(record))
        if "folder" in data:
            yield local_folder(data["folder"])
        elif (file := local_folder(data["workspace"])) and file.endswith((".code-workspace", "workspace.json")):
            for root in _read_json(file)["folders"]:
                yield local_folder(root.get("uri") or os.path.join(os.path.dirname(file), root["path"]))
    except (Refusal, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return  # The editor's own bookkeeping, which the user cannot be asked to mend.


def _read_json(path: str) -> Any:
    text = read_text(path)
    for _ in range(2):  # A comment can stand between a last comma and its bracket.
        text = _COMMENT_OR_LAST_COMMA.sub(lambda found: found[1] or "", text)
    return json.loads(text)

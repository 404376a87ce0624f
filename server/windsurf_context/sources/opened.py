"""The folders that Windsurf has opened."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.settings import Settings
from windsurf_context.windsurf.locations import workspace_storage_folders
from windsurf_context.windsurf.paths import local_folder

_COMMENT_OR_LAST_COMMA = re.compile(r'("(?>(?:[^"\\]|\\.)*)")|//.*|/\*[\s\S]*?(?:\*/|\Z)|,(?=\s*[\]}])')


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

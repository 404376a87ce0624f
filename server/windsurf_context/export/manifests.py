"""Scripts, images and settings cannot hold a marker, so a manifest beside them holds their hashes."""

import json
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from windsurf_context.core import markers
from windsurf_context.core.markers import Origin
from windsurf_context.export.job import CARRIED_SUFFIX, Output

_STEM = ".windsurf-context"
OF_SKILL = f"{_STEM}.json"


def of_part(folder: str, part: str) -> str:
    return posixpath.join(folder, f"{_STEM}.{part}.json")


def is_manifest(path: str) -> bool:
    return posixpath.basename(path).startswith(f"{_STEM}.") and path.endswith(".json")


def bundle_of(path: str) -> str | None:
    folder, name = posixpath.split(path)
    return folder if name in ("SKILL.md", OF_SKILL) else path if is_manifest(path) else None


def with_manifest(path: str, files: Sequence[Output], groups: Iterable[str], **more: object) -> list[Output]:
    """The files as one bundle, and the manifest that lists them."""
    folder, bundle = posixpath.dirname(path) or ".", bundle_of(path)
    named = {posixpath.relpath(file.path, folder): file for file in files}
    hashes = {name: markers.content_hash(file.content) for name, file in named.items()}
    if origins := {name: file.origin[:2] for name, file in named.items() if file.origin}:
        more["origins"] = origins
    text = json.dumps({"generated": markers.token(groups), "files": hashes, **more}, indent=2) + "\n"
    manifest = Output(path, markers.sealed(text, path).encode(), bundle=bundle, essential=True)
    return [*(file._replace(bundle=bundle, exact=True) for file in files), manifest]


def listed(path: str, text: str, source: str) -> list[tuple[str, str, Origin]]:
    """Each file's path, hash and origin. With no origin of its own, it is a plain copy out of `source`."""
    folder = posixpath.dirname(path)
    files = []
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        manifest = json.loads(text)
        for name, expected in manifest["files"].items():
            file = posixpath.normpath(posixpath.join(folder, name))
            if not posixpath.normpath(name).startswith(("..", "/")) or f"{folder}{CARRIED_SUFFIX}" in file.split("/"):
                named, version = map(str, manifest.get("origins", {}).get(name, ("", expected)))
                files.append((file, expected, Origin(named or source, version)))
    return files


def entries(text: str) -> dict[str, Any]:
    """What the part put into a settings file."""
    with suppress(ValueError, LookupError, TypeError):
        return dict(json.loads(text)["entries"])
    return {}


def made_from(text: str) -> tuple[Origin, ...]:
    with suppress(ValueError, LookupError, TypeError):
        return tuple(Origin(str(source), str(version)) for source, version in json.loads(text)["made_from"])
    return ()

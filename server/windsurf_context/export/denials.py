"""Windsurf's ignore files as a target's read denials."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from windsurf_context.clients.interface import Denials
from windsurf_context.core.model import Source
from windsurf_context.core.wording import some_of
from windsurf_context.export.copies import origin_of_file
from windsurf_context.export.job import Block, Job, Leftover, Place
from windsurf_context.export.parts import Part
from windsurf_context.export.settings_files import Values
from windsurf_context.windsurf.locations import NEVER_ENTERED

_BUILT = NEVER_ENTERED | {
    "vendor",
    "dist",
    "build",
    "out",
    "target",
    "bin",
    "obj",
    "coverage",
    ".next",
    ".cache",
    "tmp",
}
_LOCK_FILE = re.compile(r"[.-]lock(?:\.\w+|b)?$|go\.sum$")


class _Line(NamedTuple):
    typed: str
    negated: bool
    glob: str
    """From the workspace's root. It ends in a slash if only a folder matches."""


def carry(job: Job) -> Part | None:
    denials = job.client.denials
    sources = [source for source in job.setup if source.name == "ignore" and _is_carried(job, source)]
    if denials is None or "ignore" not in job.asked:
        return None
    file = job.folder(denials.file)
    groups, origins = job.part_groups("ignore"), tuple(map(origin_of_file, sources))
    for source in sources:
        job.places[source.path] = Place(source, file, "file", [job.client])
        job.lose(source, "denial", denials.caveat)
    if denials.entries is None:
        lines = [
            line.typed if not source.directory else f"{'!' if line.negated else ''}/{line.glob}"
            for source in sources
            for line in _lines(job, source)
        ]
        job.blocks[file] = Block("\n".join(lines), groups, origins) if lines else None
        return None
    globs = list(dict.fromkeys(glob for source in sources for glob in _globs(job, denials, source)))
    make = denials.entries

    def entries(own: Values) -> Values:
        made = make(globs, own, job.user_folder is not None) if globs else {}
        if made is None:
            why = f"{file} chooses a sandbox that has no denials. Add these lines to a permission profile."
            job.refused += (Leftover(source.path, "no_counterpart", why) for source in sources)
        return made or {}

    return Part("ignore", groups, file, entries, origins=origins)


def _is_carried(job: Job, source: Source) -> bool:
    if source.scope != "workspace" and not job.user_folder:
        reason, why = "ignore", "It is not this project's, and stays out of the settings that the project shares."
    elif job.client.denials is None:
        reason, why = "no_counterpart", f"{job.client.title} has no read denials, so it can read what this file hid."
    elif "ignore" not in job.asked:
        reason, why = "ignore_not_asked", "The target can read what this file hid, until you ask for it to be carried."
    else:
        return True
    job.refused.append(Leftover(source.path, reason, why))
    return False


def _lines(job: Job, source: Source) -> Iterator[_Line]:
    # For a parent folder's file, the way from there down to the workspace.
    way_down = job.on_disk("").parts[-source.directory.count("..") :] if source.directory.startswith("..") else ()
    for line in source.support[0].content.decode().split("\n"):
        typed = re.sub(r"(?<!\\) +$", "", line)
        pattern = typed.removeprefix("!")
        if not pattern.strip("/") or typed.startswith("#"):
            continue
        glob = pattern.lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"
        for name in way_down:
            glob = _below(name, glob)
        if glob:
            folder = "" if way_down else re.sub(r"[*?\[\\]", r"\\\g<0>", source.directory)
            yield _Line(typed, typed.startswith("!"), posixpath.join(folder, glob))


def _below(folder: str, glob: str) -> str:
    """Empty if it matches nothing in that folder."""
    first, _, rest = glob.partition("/")
    return glob if first == "**" else rest if fnmatchcase(folder, first) else ""


def _globs(job: Job, denials: Denials, source: Source) -> list[str]:
    lines = list(_lines(job, source))
    denied = [line for line in lines if not line.negated]
    if allowed := [line.typed for line in lines if line.negated]:
        # `*`, then `!src/`, lists what may be read. Half of that would leave the agent nothing.
        blanket = [line for line in denied if not line.typed.strip("*/")]
        denied = [line for line in denied if line not in blanket]
        effect = f"`{blanket[0].typed}` is left out, and what it hid can be read" if blanket else "it stays denied"
        job.lose(source, "negation", f"{job.client.title} cannot allow {some_of(allowed, 8)} again, so {effect}.")
    if denials.binds_commands and (needed := [line for line in denied if _is_built(line.glob)]):
        denied = [line for line in denied if line not in needed]
        left_out = some_of([line.typed for line in needed], 8)
        job.lose(source, "denial", f"Builds and tests need {left_out}, so that is not denied.")
    return [line.glob for line in denied]


def _is_built(glob: str) -> bool:
    name = posixpath.basename(glob.rstrip("*/"))
    return name in _BUILT or _LOCK_FILE.search(name) is not None

"""One candidate becomes one source. It is always read, but parsed only if it is not as it was imported."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from windsurf_context import __version__
from windsurf_context.core.files import Refusal, read_text
from windsurf_context.core.model import Skipped, Source, digest
from windsurf_context.sources.candidates import Candidate

Reader = Callable[[Sequence[Candidate], str], Iterator[Source | Skipped]]
"""Reads an owner's candidates, in order."""

# The scan adds these anew each time, because they depend on other files.
_ABOUT_OTHER_FILES = frozenset({"matches_nothing", "dead_path", "same_name", "total_limit"})


def read_each(candidates: Sequence[Candidate], owner: str) -> Iterator[Source | Skipped]:
    return (read_source(candidate, owner) for candidate in candidates)


def read_source(candidate: Candidate, owner: str, stored: Source | None = None) -> Source | Skipped:
    """`stored` is from an import that holds the whole file. If it is returned, it has no `body`."""
    try:
        whole = read_text(candidate.entry.real)
        file_hash = digest(__version__, candidate.scope, candidate.shape, candidate.directory, whole)
        if stored and stored.file_hash == file_hash:
            warnings = tuple(warning for warning in stored.warnings if warning.code not in _ABOUT_OTHER_FILES)
            return replace(stored, stamp=candidate.stamp, warnings=warnings)
        from windsurf_context.sources.parsing import parse_source  # Loading it is a tenth of an unchanged import.

        return parse_source(candidate, owner, whole, file_hash)
    except Refusal as refusal:
        return Skipped(candidate.entry.path, refusal.reason, refusal.message)

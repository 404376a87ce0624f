"""The Memories that come unasked. The hook loads this, so it imports little."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from windsurf_context.core.header import Scope
from windsurf_context.core.workspace import Workspace
from windsurf_context.store.shelf import Entry, reach, summed

if TYPE_CHECKING:
    from windsurf_context.store.ranking import Scores

_MOST_AT_A_PROMPT = 3
_PROMPT_ENDS = 1000
_NOTE = "id, title, text, substr(imported_at, 1, 10), scope"


class Note(NamedTuple):
    id: str
    title: str
    text: str
    date: str
    scope: Scope


def preferences(db: Connection, workspace: Workspace, shared: Sequence[Scope]) -> list[Note]:
    """Newest first."""
    condition = "type = 'preference' ORDER BY imported_at DESC, abs(number) DESC"
    return list(map(Note._make, reach(workspace, shared, "memory").select(db, _NOTE, condition)))


def for_prompt(db: Connection, workspace: Workspace, shared: Sequence[Scope], prompt: str, model: Path) -> list[Note]:
    """The few that fit, best first."""
    from windsurf_context.store import ranking

    if len(prompt) > 2 * _PROMPT_ENDS:  # The request stands before or after what was pasted.
        prompt = f"{prompt[-_PROMPT_ENDS:]}\n{prompt[:_PROMPT_ENDS]}"
    within = reach(workspace, shared, "memory")
    scores = ranking.score(db, within, prompt, model, hurried=True)
    numbers = [entry.number for entry in scores.best(_MOST_AT_A_PROMPT, _fits(scores))]
    found = within.select(db, f"number, {_NOTE}", "number IN (SELECT value FROM json_each(?))", json.dumps(numbers))
    notes = {number: Note._make(note) for number, *note in found}
    return [notes[number] for number in numbers]


def _fits(scores: "Scores") -> Callable[[Entry], bool]:
    """The bars were chosen with benchmarks/search.py."""
    shelf, words = scores.shelf, summed(scores.matches)
    # Words count in units of one that no other Memory holds, which means the same among few and among many.
    unit = shelf.rarity(1)
    # The more Memories, the nearer the nearest comes by chance.
    bar = min(0.3 + 0.05 * math.log(max(len(shelf.entries) / 50, 1)), 0.45)

    def fits(entry: Entry) -> bool:
        evidence = words.get(entry.number, 0) / unit
        if scores.cosines and shelf.meanings and entry.number in shelf.meanings.understood:
            return scores.cosines[entry.number] + 0.05 * evidence >= bar
        return evidence >= 2 or (evidence >= 1.25 and sum(entry.number in match for match in scores.matches) > 1)

    return fits

"""The Memories that come unasked. The hook loads this, so it imports little."""

import json
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from windsurf_context.core.header import Scope
from windsurf_context.core.workspace import Workspace
from windsurf_context.store.shelf import reach, summed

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
    words = summed(scores.matches)
    numbers = [e.number for e in scores.best(_MOST_AT_A_PROMPT) if words.get(e.number, 0) > 6]
    found = within.select(db, f"number, {_NOTE}", "number IN (SELECT value FROM json_each(?))", json.dumps(numbers))
    notes = {number: Note._make(note) for number, *note in found}
    return [notes[number] for number in numbers]

"""Ranks a shelf for a question: by words, and by meaning too where there is a model."""

import heapq
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from windsurf_context.core.meaning.loading import load
from windsurf_context.store.shelf import Entry, Reach, Shelf, shelf_of, summed
from windsurf_context.store.words import terms_of

_WORD_WEIGHT = 0.03
"""What a point of BM25 adds to a cosine."""
_FURTHER_SECTION = 0.9
"""What is left of a section's score for each better section of the same file."""
_RUNNERS_UP = 100
_QUESTION_PASSAGES = 2


class Scores(NamedTuple):
    shelf: Shelf
    matches: list[dict[int, float]]
    """By words, for each of the question's terms."""
    cosines: dict[int, float] | None
    """None without a model."""

    def best(self, limit: int, wanted: Callable[[Entry], bool] | None = None) -> list[Entry]:
        words = summed(self.matches)
        by_words = self._top(words, limit, wanted)
        if self.cosines is None or self.shelf.meanings is None:
            return by_words
        cosines = self.cosines
        both = cosines | {number: cosines.get(number, 0) + _WORD_WEIGHT * score for number, score in words.items()}
        ranked = self._top(both, limit, wanted)
        # The model reads only English well. Any other text, and one that it has not read, keeps its place by words.
        understood = self.shelf.meanings.understood
        kept = {entry: place for place, entry in enumerate(by_words) if entry.number not in understood}
        ranked = [entry for entry in ranked if entry not in kept]
        for entry, place in kept.items():
            ranked.insert(place, entry)
        return ranked[:limit]

    def _top(self, scores: Mapping[int, float], limit: int, wanted: Callable[[Entry], bool] | None) -> list[Entry]:
        entries = self.shelf.entries
        if wanted:
            scores = {number: score for number, score in scores.items() if wanted(entries[number])}
        least = min(heapq.nlargest(limit + _RUNNERS_UP, scores.values()), default=0)
        better: Counter[int] = Counter()
        spread = {}
        for number in sorted((n for n, score in scores.items() if score >= least), key=lambda n: (-scores[n], abs(n))):
            entry = entries[number]
            spread[entry] = scores[number] * _FURTHER_SECTION ** better[entry.source]
            better[entry.source] += 1
        return sorted(spread, key=lambda entry: (-spread[entry], abs(entry.number)))[:limit]


def score(db: Connection, within: Reach, question: str, model_folder: Path, *, hurried: bool = False) -> Scores:
    """A `hurried` caller takes no half-typed word, and does not wait for texts to be embedded."""
    shelf = shelf_of(db, within)
    terms = terms_of(question) if shelf.entries else []
    matches = list(shelf.matches(db, terms))
    if not (hurried or any(matches)):
        matches = list(shelf.matches(db, terms, prefixes=True))
    model = load(model_folder) if terms else None
    if model is None:
        return Scores(shelf, matches, None)
    if shelf.meanings is None:
        from windsurf_context.store.vectors import Meanings

        shelf.meanings = Meanings(db, within, model, hurried=hurried)
    return Scores(shelf, matches, shelf.meanings.cosines(model.embed(question, _QUESTION_PASSAGES)))

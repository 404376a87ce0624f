"""Text as the search index holds it, and any question as the index's terms."""

import re
import sqlite3
import string
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import pairwise

_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_MOST_TERMS = 64
_ROWS_AT_ONCE = 400
_LONGEST_PART = 30
_LETTERS_AND_DIGITS = string.ascii_letters + string.digits
_SHARP = re.compile(r"#(?<=(?<![A-Za-z])[CcFf].)")
_FROM_A_JOINT = re.compile(r"[A-Z_](?<=[A-Za-z0-9].)(?:(?<![A-Z].)|(?<=_)|(?=[a-z]{2}))[A-Za-z0-9_]*")

# Scripts without spaces between words, and Hangul, whose words carry their particles. They are indexed by
# characters and by pairs, because FTS5 does not split them and its trigrams miss two-character words.
_UNSPACED = r"\u0e00-\u0eff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_ACCENT = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u20e3\ufe00-\ufe0f\ud800-\udfff]"
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER_WORDS = """
    a about all also an and any are as at be been but by can could did do does for from had has have how i if in
    into is it its me my of on or our please s should so some t than that the their them then there these they this
    to up us want was we were what when where which who why will with would you your
    como de del der des die das du el en est et la las le les los para por que um una und une
"""
_FILLER = frozenset(_FILLER_WORDS.split())


Indexed = tuple[int, str, str, Sequence[str]]
"""A row's number, title and text, and its labels: tags, a description, a file's name."""


def index(db: sqlite3.Connection, texts: Sequence[Indexed]) -> None:
    for values in _made_ahead([texts[first : first + _ROWS_AT_ONCE] for first in range(0, len(texts), _ROWS_AT_ONCE)]):
        rows = ", ".join(["(?, ?, ?, ?)"] * (len(values) // 4))
        db.execute(f"INSERT INTO words (rowid, title, labels, text) VALUES {rows}", values)


def _made_ahead(batches: list[Sequence[Indexed]]) -> Iterator[list[int | str]]:
    """SQLite lets other threads run during a statement, so one spells out the next rows while it indexes these."""
    if len(batches) < 3:
        yield from map(_values, batches)
        return
    from concurrent.futures import ThreadPoolExecutor  # Not at the top: the hook has no time for it.

    with ThreadPoolExecutor(1) as thread:
        yield from thread.map(_values, batches)


def _values(texts: Sequence[Indexed]) -> list[int | str]:
    return [
        value
        for number, title, text, labels in texts
        for value in (number, _spelled_out(title), _labelled(*labels), _spelled_out(text))
    ]


@lru_cache(maxsize=1)  # A file's items all have the same.
def _labelled(*labels: str) -> str:
    return _spelled_out(" ".join(label[:1000] for label in labels))


def terms_of(question: str) -> list[str]:
    """Its telling words, stemmed as the index's are."""
    spelled = _spelled_out(question, characters=False).lower()
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in spelled).split()
    telling = [word for word in words if word not in _FILLER] or words
    # The stemmer is SQLite's, and only an index can call it.
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f'CREATE VIRTUAL TABLE question USING fts5 (text, tokenize = "{_TOKENIZER}")')
        db.execute("CREATE VIRTUAL TABLE terms USING fts5vocab (question, instance)")
        db.execute("INSERT INTO question VALUES (?)", (" ".join(telling),))
        query = "SELECT term FROM terms GROUP BY term ORDER BY min(offset) LIMIT ?"
        return [term for (term,) in db.execute(query, (_MOST_TERMS,))]


def _spelled_out(text: str, *, characters: bool = True) -> str:
    if "++" in text:
        text = re.sub(r"\+\+(?<=(?<![A-Za-z])[Cc]..)", "plusplus ", text)
    if "#" in text:
        text = _SHARP.sub("sharp ", text)
    if names := _joined_names(text):
        text = " ".join([text, *map(_other_spellings, names)])
    return text if text.isascii() else re.sub(r"[^\0-\x7f][^\0-\x7f]*", lambda run: _folded(run[0], characters), text)


def _joined_names(text: str) -> list[str]:
    # Looking for the joint and then back for the name's start is much faster than trying every word.
    names = []
    for found in _FROM_A_JOINT.finditer(text):
        joint, end = found.span()
        reach = joint - _LONGEST_PART if joint > _LONGEST_PART else 0
        names.append(text[reach + len(text[reach:joint].rstrip(_LETTERS_AND_DIGITS)) : end])
    return names


@lru_cache(maxsize=4096)
def _other_spellings(name: str) -> str:
    """The parts of a `camelCase` name and the whole of a `snake_case` one, so that either finds the other."""
    parts = re.sub("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return f"{parts if parts != name else ''} {name.replace('_', '') if '_' in name.strip('_') else ''}"


@lru_cache(maxsize=1024)
def _folded(letters: str, characters: bool) -> str:
    def pairs(run: re.Match[str]) -> str:
        singles = run[0] if characters or len(run[0]) == 1 else ""
        return " ".join(["", *map("".join, pairwise(run[0])), *singles, ""])

    bare = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", letters.casefold()))
    return re.sub(f"[{_UNSPACED}]+", pairs, unicodedata.normalize("NFC", bare).translate(_STROKED))

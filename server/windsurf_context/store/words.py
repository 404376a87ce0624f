"""Text as the search index holds it, and any question as a safe query on it."""

import re
import unicodedata
from itertools import pairwise

_MOST_TERMS = 48

# Scripts without spaces between words, and Hangul, whose words carry their particles. Each character is indexed
# as a word and searched for in pairs, because FTS5 does not split them and its trigrams miss two-character words.
_UNSPACED = r"\u0e00-\u0eff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_UNSPACED_CHARACTER = f"[{_UNSPACED}]"
_ACCENT = r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"
_WORD = rf"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff])+"
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_FILLER_WORDS = """
    a about all also an and any are as at be been but by can could did do does for from had has have how i if in
    into is it its me my of on or our please s should so some t than that the their them then there these they this
    to up us want was we were what when where which who why will with would you your
    como de del der des die das du el en est et la las le les los para por que um una und une
"""
_FILLER = frozenset(_FILLER_WORDS.split())


def _folded(text: str) -> str:
    bare = re.sub(_ACCENT, "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def indexable(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED_CHARACTER, r" \g<0> ", _folded(text))


def match_expression(question: str, *, prefixes: bool = False) -> str:
    """Any of the question's words, each quoted so that none is syntax. Empty if it has no words."""
    terms: list[str] = []
    for word in re.findall(_WORD, _folded(question)):
        if len(word) > 1 and re.match(_UNSPACED_CHARACTER, word):
            terms += (f"{first} {second}" for first, second in pairwise(word))
        else:
            terms.append(word)
    telling = [term for term in terms if term not in _FILLER] or terms
    chosen = list(dict.fromkeys(telling))[:_MOST_TERMS]
    return " OR ".join(f'"{term}"' + ("*" if prefixes and len(term) >= 3 else "") for term in chosen)

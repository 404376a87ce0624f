"""Splits text in any script into words, and finds the terms of a lexicon among them."""

import re
from collections.abc import Mapping, Sequence

OPENING = "^"
"""The word that stands before each line, sentence and labelled value, so that a term can ask for that position."""

Lexicon = Mapping[str, Sequence[Sequence[str]]]
"""Pairs of term and cue, filed under the term's longest word. A term is its words, with a space around each."""

# Of ASCII only the letters stay. The bytes of other characters pass, and are looked at word by word.
_LETTERS = bytes(code if code > 127 or chr(code).islower() or chr(code) == OPENING else ord(" ") for code in range(256))
# Chinese, Japanese and Korean are read one character at a time, which needs no dictionary.
_WORD = re.compile(r"[a-zà-öø-ɏḁ-ỹа-џ]+|[\^✅❌→]|[^\x00-\u3040]")
# Five letters stand in for a stem, since Russian has too many endings to list.
_CYRILLIC_ENDING = re.compile(r"([а-џ]{5})[а-џ]+")


def split_words(folded: str) -> list[str]:
    """The words of a text whose case is already folded. Digits and punctuation are dropped."""
    marked = (
        folded.replace("\n", " ^ ").replace(". ", " ^ ").replace(":", " ^ ").replace(", ", " ^ ").replace(";", " ^ ")
    )
    letters = marked.encode(errors="surrogatepass").translate(_LETTERS).decode(errors="surrogatepass")
    if marked.isascii():
        return letters.split()
    words = []
    for word in letters.replace(OPENING, " ^ ").split(" "):
        if not word.isascii():
            words += _WORD.findall(_CYRILLIC_ENDING.sub(r"\1", word).replace("。", OPENING))
        elif word:
            words.append(word)
    return words


def count_cues(words: Sequence[str], lexicon: Lexicon, counts: dict[str, int]) -> None:
    """Adds to `counts` how often the terms of each cue occur."""
    spaced = f" {OPENING} {' '.join(words)} {OPENING} "
    for word in filter(lexicon.__contains__, dict.fromkeys(words)):
        for term, cue in lexicon[word]:
            if term in spaced:
                counts[cue] = counts.get(cue, 0) + spaced.count(term)

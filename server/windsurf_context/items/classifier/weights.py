"""The trained model, which training/train.py writes."""

import json
from array import array
from binascii import a2b_base64
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from windsurf_context.core.header import ItemType
from windsurf_context.items.classifier.words import Lexicon

MODEL_FILE = Path(__file__).with_name("model.json")
WORD_WEIGHT_UNIT = 0.05
"""Word weights are signed bytes in this unit, which load much faster than JSON numbers."""


class TypeWeights(NamedTuple):
    """What speaks for and against one type in one group."""

    type: ItemType
    bias: float
    cues: dict[str, float]
    words: Sequence[int]
    """In the order of the vocabulary."""
    reasons: dict[str, str]
    """The cues that speak for the type, in a user's words."""


class Model(NamedTuple):
    lexicons: dict[str, Lexicon]
    """By the part of the text that they are matched in."""
    vocabulary: dict[str, int]
    groups: dict[str, list[TypeWeights]]


@cache
def load_model() -> Model:
    stored = json.loads(MODEL_FILE.read_bytes())
    words = stored["vocabulary"].split()
    groups = {
        group: [TypeWeights(**entry | {"words": array("b", a2b_base64(entry["words"]))}) for entry in entries]
        for group, entries in stored["groups"].items()
    }
    return Model(stored["lexicons"], dict(zip(words, range(len(words)), strict=True)), groups)

"""The trained model, which training/train.py writes."""

import json
from functools import cache
from pathlib import Path
from typing import TypedDict

from windsurf_context.items.classifier.words import Lexicon
from windsurf_context.model import ItemType

MODEL_FILE = Path(__file__).with_name("model.json")


class GroupWeights(TypedDict):
    """Each list has one entry for each of `types`."""

    types: list[ItemType]
    reasons: list[dict[str, str]]
    """The cues that speak for the type, in a user's words."""
    bias: list[float]
    cues: dict[str, list[float]]
    words: dict[str, list[float]]


class Model(TypedDict):
    lexicons: dict[str, Lexicon]
    """By the part of the text that they are matched in."""
    groups: dict[str, GroupWeights]


@cache
def load_model() -> Model:
    model: Model = json.loads(MODEL_FILE.read_bytes())
    return model

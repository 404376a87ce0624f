"""Builds the classifier's model.json from cues.toml and the examples: `python training/train.py`."""

import json
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np
from labelled import EXAMPLES, TYPE_IN_GROUP, Example, read_memories, read_sections
from numpy.typing import NDArray

from windsurf_context.items.classifier import Group
from windsurf_context.items.classifier.evidence import gather
from windsurf_context.items.classifier.weights import MODEL_FILE
from windsurf_context.items.classifier.words import OPENING, Lexicon, split_words

Cues = Mapping[str, Mapping[str, Any]]
Matrix = NDArray[np.float64]

CUE_PULL = 5.0  # how firmly a cue's weights are held to those in cues.toml
WORD_PULL = 0.07
MIN_WORD_EXAMPLES = 2
OTHER_KIND_WEIGHT = 0.3  # what a Memory teaches about sections, and a section about Memories
MEMORY_TOPIC_SCALE = 0.4  # a title or tag such as "security" says less about the type than a heading does
STEPS = 1500
STEP_SIZE = 0.005


def build_lexicon(cues: Cues, part: str) -> Lexicon:
    lexicon: dict[str, list[tuple[str, str]]] = {}
    for name, cue in cues.items():
        for words in sorted({tuple(split_words(term.casefold())) for term in cue.get(part, "").split()}):
            lexicon.setdefault(max(words, key=lambda word: len(word.strip(OPENING))), []).append(
                (f" {' '.join(words)} ", name)
            )
    return lexicon


def starting_weight(name: str, cues: Cues, group: Group, type_: str) -> float:
    weight: float = cues[name]["favours"].get(type_, 0.0)
    return weight * MEMORY_TOPIC_SCALE if group == "memory" and name.endswith("_heading") else weight


def reasons_for(type_: str, group: Group, cues: Cues) -> dict[str, str]:
    heading = "title or tag" if group == "memory" else "heading"
    return {name: cue["says"].replace("heading", heading) for name, cue in cues.items() if type_ in cue["favours"]}


def regress(features: Matrix, answers: Matrix, importance: Matrix, prior: Matrix, pull: Matrix) -> Matrix:
    """Softmax regression that shrinks towards `prior` instead of zero, so a cue with few examples keeps its sense."""
    weights, velocity = prior.copy(), np.zeros_like(prior)
    for _ in range(STEPS):
        odds = np.exp(features @ weights)
        error = (odds / odds.sum(axis=1, keepdims=True) - answers) * importance[:, None]
        velocity = 0.9 * velocity - STEP_SIZE * (features.T @ error + pull[:, None] * (weights - prior))
        weights += velocity
    return weights


def fit_group(group: Group, examples: Sequence[Example], cues: Cues, lexicons: Mapping[str, Lexicon]) -> dict[str, Any]:
    type_of = TYPE_IN_GROUP[group]
    types = list(dict.fromkeys(type_of.values()))
    examples = [example for example in examples if example.type in type_of]
    found = [gather(example.text, example.title, example.tags, lexicons) for example in examples]
    seen = Counter(word for evidence in found for word in evidence.words)
    words = sorted(word for word, count in seen.items() if count >= MIN_WORD_EXAMPLES)

    features = np.array(
        [
            [1.0]
            + [evidence.cues.get(name, 0.0) for name in cues]
            + [(word in evidence.words) / sqrt(len(evidence.words)) for word in words]
            for evidence in found
        ]
    )
    answers = np.array([[float(type_of[example.type] == type_) for type_ in types] for example in examples])
    importance = np.array([1 if bool(e.title) == (group == "memory") else OTHER_KIND_WEIGHT for e in examples])
    prior = np.zeros((features.shape[1], len(types)))
    prior[1 : 1 + len(cues)] = [[starting_weight(name, cues, group, type_) for type_ in types] for name in cues]
    pull = np.array([0.1] + [CUE_PULL] * len(cues) + [WORD_PULL] * len(words))

    bias, *rows = regress(features, answers, importance, prior, pull).round(2).tolist()
    return {
        "types": types,
        "reasons": [reasons_for(type_, group, cues) for type_ in types],
        "bias": bias,
        "cues": dict(zip(cues, rows[: len(cues)], strict=True)),
        "words": dict(zip(words, rows[len(cues) :], strict=True)),
    }


def train(examples: Sequence[Example]) -> dict[str, Any]:
    cues = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
    lexicons = {part: build_lexicon(cues, part) for part in ("heading", "prose", "code")}
    return {
        "lexicons": lexicons,
        "groups": {group: fit_group(group, examples, cues, lexicons) for group in TYPE_IN_GROUP},
    }


if __name__ == "__main__":
    model = train(read_sections(EXAMPLES / "sections") + read_memories(EXAMPLES / "memories"))
    MODEL_FILE.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")

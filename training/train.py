"""Builds the classifier's model.json from cues.toml and the examples: `python training/train.py`."""

import json
import tomllib
from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np
from labelled import EXAMPLES, TYPE_IN_GROUP, Example, read_memories, read_sections
from numpy.typing import NDArray
from word_vectors import load_word_vectors

from windsurf_context.items.classifier import Group
from windsurf_context.items.classifier.evidence import Evidence, gather
from windsurf_context.items.classifier.weights import MODEL_FILE, WORD_WEIGHT_UNIT
from windsurf_context.items.classifier.words import OPENING, Lexicon, split_words

Cues = Mapping[str, Mapping[str, Any]]
Matrix = NDArray[np.float64]
Sample = tuple[Example, Evidence]

CUE_PULL = 5.0  # how firmly a cue's weights are held to those in cues.toml
WORD_PULL = 0.2  # how firmly all other weights are held to zero
MIN_WORD_EXAMPLES = 3
OTHER_KIND_WEIGHT = 0.3  # what a Memory teaches about sections, and a section about Memories
MEMORY_TOPIC_SCALE = 0.4  # a title or tag such as "security" says less about the type than a heading does
STEPS = 1500
STEP_SIZE = 0.005


def build_lexicon(cues: Cues, part: str) -> Lexicon:
    lexicon: dict[str, list[tuple[str, str]]] = {}
    for name, cue in cues.items():
        for words in sorted({tuple(split_words(term.casefold())) for term in cue.get(part, "").split()}):
            longest = max(words, key=lambda word: len(word.strip(OPENING)))
            lexicon.setdefault(longest, []).append((f" {' '.join(words)} ", name))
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


def describe_words(words: Sequence[str], own_weight: Sequence[str], vectors: Mapping[str, Matrix]) -> Matrix:
    """A row for each word: its vector, if it has one, then a column for each word with a weight of its own."""
    no_vector = np.zeros_like(next(iter(vectors.values())))
    meanings = np.array([vectors.get(word, no_vector) for word in words])
    return np.hstack([meanings, np.equal.outer(np.array(words), np.array(own_weight))])


def fit_group(
    group: Group, samples: Sequence[Sample], cues: Cues, vocabulary: Mapping[str, int], word_features: Matrix
) -> list[dict[str, Any]]:
    type_of = TYPE_IN_GROUP[group]
    types = list(dict.fromkeys(type_of.values()))
    examples, found = zip(*(sample for sample in samples if sample[0].type in type_of), strict=True)

    def features_of(evidence: Evidence) -> Matrix:
        known = sorted(vocabulary[word] for word in evidence.words if word in vocabulary)
        strengths = [evidence.cues.get(name, 0.0) for name in cues]
        return np.concatenate([[1.0], strengths, word_features[known].sum(axis=0) / sqrt(len(evidence.words))])

    features = np.array([features_of(evidence) for evidence in found])
    answers = np.array([[float(type_of[example.type] == type_) for type_ in types] for example in examples])
    importance = np.array([1 if bool(e.title) == (group == "memory") else OTHER_KIND_WEIGHT for e in examples])
    cue_rows, word_rows = slice(1, 1 + len(cues)), slice(1 + len(cues), None)
    prior = np.zeros((features.shape[1], len(types)))
    prior[cue_rows] = [[starting_weight(name, cues, group, type_) for type_ in types] for name in cues]
    pull = np.full(len(prior), WORD_PULL)
    pull[cue_rows] = CUE_PULL

    return [
        {
            "type": type_,
            "bias": round(weights[0], 2),
            "cues": dict(zip(cues, weights[cue_rows].round(2), strict=True)),
            # Multiplied out here, so that classifying needs no vectors.
            "words": pack(word_features @ weights[word_rows]),
            "reasons": reasons_for(type_, group, cues),
        }
        for type_, weights in zip(types, regress(features, answers, importance, prior, pull).T, strict=True)
    ]


def pack(word_weights: Matrix) -> str:
    return b64encode((word_weights / WORD_WEIGHT_UNIT).round().clip(-127, 127).astype(np.int8).tobytes()).decode()


def train(examples: Sequence[Example]) -> dict[str, Any]:
    cues = tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))
    lexicons = {part: build_lexicon(cues, part) for part in ("heading", "prose", "code")}
    samples = [(example, gather(example.text, example.title, example.tags, lexicons)) for example in examples]

    seen = Counter(word for _, evidence in samples for word in evidence.words)
    own_weight = sorted(word for word, count in seen.items() if count >= MIN_WORD_EXAMPLES)
    vectors = load_word_vectors()
    words = sorted({*own_weight, *vectors})
    vocabulary = {word: index for index, word in enumerate(words)}
    word_features = describe_words(words, own_weight, vectors)
    return {
        "lexicons": lexicons,
        "vocabulary": " ".join(words),
        "groups": {group: fit_group(group, samples, cues, vocabulary, word_features) for group in TYPE_IN_GROUP},
    }


if __name__ == "__main__":
    model = train(read_sections(EXAMPLES / "sections") + read_memories(EXAMPLES / "memories"))
    MODEL_FILE.write_text(json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")

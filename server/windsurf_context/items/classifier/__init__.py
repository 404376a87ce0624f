"""Picks a type from an item's content, among those that its source allows.

A linear model weighs named cues and single words. docs/classification.md has the method and its accuracy.
"""

from collections.abc import Sequence
from math import exp, sqrt
from typing import Literal, NamedTuple

from windsurf_context.items.classifier.evidence import Evidence, gather
from windsurf_context.items.classifier.weights import GroupWeights, load_model
from windsurf_context.model import ItemType

Group = Literal["always_on", "global", "on_demand", "memory"]
DOUBTFUL_BELOW = 0.65

# What an item is when its text gives no evidence for any type.
_DEFAULTS: dict[Group, ItemType] = {
    "always_on": "pattern",
    "global": "pattern",
    "on_demand": "manual",
    "memory": "manual",
}
_NO_EVIDENCE_CONFIDENCE = 0.5
# A second cue is named only if it did at least this share of the first one's work.
_SECOND_REASON_SHARE = 0.4


class Verdict(NamedTuple):
    type: ItemType
    confidence: float
    reason: str


def classify(text: str, group: Group, *, title: str = "", tags: Sequence[str] = ()) -> Verdict:
    """`text` is a rule's section with its heading, or a Memory's content; only a Memory has `title` and `tags`."""
    model = load_model()
    weights = model["groups"][group]
    evidence = gather(text, title, tags, model["lexicons"])
    scores = _score(evidence, weights)
    best, second, *_ = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    reason = _name_cues(evidence, weights, best, second)
    if not reason:
        # Single words and the base rate are thin grounds, however lopsided the scores.
        return Verdict(_DEFAULTS[group], _NO_EVIDENCE_CONFIDENCE, "no clear sign of another type")
    confidence = 1 / sum([exp(score - scores[best]) for score in scores])
    return Verdict(weights["types"][best], round(confidence, 2), reason)


def _score(evidence: Evidence, weights: GroupWeights) -> list[float]:
    scores = weights["bias"].copy()
    for cue, strength in evidence.cues.items():
        for index, weight in enumerate(weights["cues"][cue]):
            scores[index] += strength * weight
    rows = filter(None, map(weights["words"].get, evidence.words))
    for index, column in enumerate(zip(*rows, strict=True)):
        scores[index] += sum(column) / sqrt(len(evidence.words))
    return scores


def _name_cues(evidence: Evidence, weights: GroupWeights, best: int, second: int) -> str:
    """The one or two cues that did most to put the best type ahead of the second; empty if none did."""
    rows, reasons = weights["cues"], weights["reasons"][best]
    leads = [
        (lead, reasons[cue])
        for cue, strength in evidence.cues.items()
        if cue in reasons and (lead := strength * (rows[cue][best] - rows[cue][second])) > 0
    ]
    leads.sort(reverse=True)
    return "; ".join([reason for lead, reason in leads[:2] if lead >= leads[0][0] * _SECOND_REASON_SHARE])

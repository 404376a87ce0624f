"""Prints the classifier's accuracy on the held-out examples: `python training/measure.py`."""

from collections.abc import Sequence

from labelled import HELD_OUT, TYPE_IN_GROUP, read_memories, read_sections

from windsurf_context.items.classifier import Group, Verdict, classify

Outcome = tuple[str, Verdict]
"""The label, and what the classifier said."""


def held_out_outcomes(group: Group) -> list[Outcome]:
    examples = read_memories(HELD_OUT / "memories") if group == "memory" else read_sections(HELD_OUT / "sections")
    type_of = TYPE_IN_GROUP[group]
    return [
        (type_of[example.type], classify(example.text, group, title=example.title, tags=example.tags))
        for example in examples
        if example.type in type_of
    ]


def f1_by_type(outcomes: Sequence[Outcome]) -> dict[str, float]:
    labels = [label for label, _ in outcomes]
    answers: list[str] = [verdict.type for _, verdict in outcomes]
    hits: list[str] = [label for label, verdict in outcomes if label == verdict.type]
    return {type_: 2 * hits.count(type_) / (labels + answers).count(type_) for type_ in sorted(set(labels))}


if __name__ == "__main__":
    for group in TYPE_IN_GROUP:
        outcomes = held_out_outcomes(group)
        scores = f1_by_type(outcomes)
        by_type = ", ".join(f"{type_} {score:.2f}" for type_, score in scores.items())
        print(f"{group}: {len(outcomes)} examples, macro-F1 {sum(scores.values()) / len(scores):.2f} ({by_type})")

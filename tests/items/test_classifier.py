"""The classifier, judged on model-labelled examples that training never sees (training/held_out)."""

import importlib
from pathlib import Path
from statistics import mean

import pytest

from windsurf_context.items.classifier import DOUBTFUL_BELOW, classify
from windsurf_context.items.classifier.weights import load_model

# The training scripts are not a package. These two need only the standard library.
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(Path(__file__).parents[2] / "training")
    labelled = importlib.import_module("labelled")
    measure = importlib.import_module("measure")

ALLOWED = {
    "always_on": {"pattern", "config"},
    "global": {"pattern", "config", "preference"},
    "on_demand": {"manual", "pattern", "decision"},
    "memory": {"decision", "discovery", "pattern", "preference", "manual"},
}
SECTIONS = labelled.read_sections(labelled.HELD_OUT / "sections")
MEMORIES = labelled.read_memories(labelled.HELD_OUT / "memories")
CASES = [(example, group) for example in SECTIONS for group in ("always_on", "global", "on_demand")] + [
    (example, "memory") for example in MEMORIES
]


@pytest.mark.parametrize("group", ALLOWED)
def test_every_type_of_a_group_is_recognised(group):
    scores = measure.f1_by_type(measure.held_out_outcomes(group))

    assert scores.keys() == ALLOWED[group]
    assert min(scores.values()) >= 0.8, scores
    assert mean(scores.values()) >= 0.88, scores


def test_held_out_examples_are_not_trained_on():
    trained = labelled.read_sections(labelled.EXAMPLES / "sections")
    trained += labelled.read_memories(labelled.EXAMPLES / "memories")

    assert not {example.text for example in trained} & {example.text for example in SECTIONS + MEMORIES}


def test_accuracy_rises_with_confidence():
    outcomes = [outcome for group in ALLOWED for outcome in measure.held_out_outcomes(group)]

    def accuracy(low, high):
        return mean(label == verdict.type for label, verdict in outcomes if low <= verdict.confidence < high)

    assert accuracy(0, DOUBTFUL_BELOW) < accuracy(DOUBTFUL_BELOW, 0.9) < accuracy(0.9, 2)


@pytest.mark.parametrize(
    ("text", "group", "expected"),
    [
        ("Answer in Spanish", "global", "preference"),
        ("Answer in Spanish", "always_on", "pattern"),
        ("Use type hints and keep functions small.", "global", "pattern"),
        ("Node 22, pnpm. `pnpm test` runs Vitest.", "always_on", "config"),
        ("Node 22, pnpm. `pnpm test` runs Vitest.", "on_demand", "manual"),
        ("We chose Valkey over Memcached because we need sorted sets.", "on_demand", "decision"),
        ("Use early returns instead of nesting, because they read better.", "on_demand", "pattern"),
        ("## Reglas\n- Nunca uses variables globales", "on_demand", "pattern"),
        ("## Regras\n- Sempre trate os erros", "on_demand", "pattern"),
        ("## Befehle\n- `make bau` baut alles", "always_on", "config"),
        ("Réponds toujours en français.", "global", "preference"),
        ("## Технологии\nPython 3.12, PostgreSQL 16", "always_on", "config"),
        ("我们决定采用 gRPC 而不是 REST。", "on_demand", "decision"),
        ("## 技術スタック\n- 言語：Go 1.22", "always_on", "config"),
        ("답변은 한국어로 간결하게 해 주세요.", "global", "preference"),
    ],
)
def test_the_source_narrows_the_choice_and_the_content_picks(text, group, expected):
    assert classify(text, group).type == expected


def test_a_doubtful_section_of_an_on_demand_rule_is_manual():
    examples = SECTIONS + labelled.read_sections(labelled.EXAMPLES / "sections")
    verdicts = [classify(line, "on_demand") for example in examples for line in example.text.split("\n")]
    doubtful = [verdict for verdict in verdicts if verdict.confidence < DOUBTFUL_BELOW]

    assert {verdict.type for verdict in doubtful} == {"manual"}
    assert "not clearly a pattern" in {verdict.reason for verdict in doubtful}


def test_the_title_and_tags_of_a_memory_count():
    text = "Invoices are numbered per shop."

    assert classify(text, "memory", title="Invoice numbers", tags=["decision"]).type == "decision"
    assert classify(text, "memory", title="Invoice naming convention").type == "pattern"


@pytest.mark.parametrize(
    "respell",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", " \t \n") + "  ", id="trailing space"),
        pytest.param(lambda text: text.replace("\n", "\n\n"), id="blank lines"),
        pytest.param(str.upper, id="upper case"),
        pytest.param(str.lower, id="lower case"),
    ],
)
def test_spacing_and_letter_case_change_nothing(respell):
    long_section = labelled.Example("pattern", "## Rules\n" + "- Keep `make test` green on Node 22\n" * 60)
    for example, group in [*CASES, (long_section, "always_on")]:
        verdict = classify(example.text, group, title=example.title, tags=example.tags)

        assert classify(respell(example.text), group, title=respell(example.title), tags=example.tags) == verdict


def test_the_reason_names_the_evidence():
    assert classify("```sh\nmake all\n```", "always_on").reason == "shell commands"
    assert "a folder tree" in classify("```\napp\n├── api\n└── web\n```", "always_on").reason
    assert "things to avoid" in classify("Never log tokens. Avoid globals.", "on_demand").reason


def test_any_two_reasons_fit_on_a_line():
    for group in load_model().groups.values():
        for weights in group:
            assert len("; ".join(sorted(weights.reasons.values(), key=len)[-2:])) <= 80


@pytest.mark.parametrize(
    ("group", "default"),
    [("always_on", "pattern"), ("global", "pattern"), ("on_demand", "manual"), ("memory", "manual")],
)
def test_without_evidence_the_default_type_is_given_as_doubtful(group, default):
    verdict = classify("", group)

    assert verdict.type == default
    assert verdict.confidence < DOUBTFUL_BELOW


@pytest.mark.parametrize(
    "unit", ["a", "#", "`", "```\n", "- ", "\n", "1.", "a/", "|", ":", "я", "必须", "\x00", "\ud800"], ids=ascii
)
@pytest.mark.parametrize("group", ALLOWED)
def test_huge_or_odd_input_gets_a_valid_verdict(unit, group):
    text = unit * (2**21 // len(unit))

    verdict = classify(text, group, title=text, tags=[text] * 20)

    assert verdict.type in ALLOWED[group]
    assert 0 <= verdict.confidence == round(verdict.confidence, 2) <= 1
    assert verdict.reason

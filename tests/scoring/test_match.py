import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cloudir
from cloudir import core
from cloudir.errors import BadInputError
from cloudir.scoring.metrics import match, metric
from cloudir.scoring.pinning import pinned_metric
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text import pretrained, tuned
from tests.support.texts import TEXTS

INPUT = "For forty minutes, users of the Tessel dashboard could not sign in."
CAUSE = "The TLS certificate of the login gateway expired because its renewal job had stalled."
REMEDY = "We rolled back the gateway release to the previous version."
REWORDED = "A lapsed SSL cert on the authentication proxy, which was never renewed."
NEAR_MISS = "The disk of the login gateway filled up because its cleanup job had stalled."
STYLES = {
    "plain": "{}",
    "markdown": "Let me think.\n\n## Reasoning\n- Only sign-in failed.\n\n## Root cause\n**{}**",
    "conclusion last": "I opened the next dashboard, and took notes on it. " * 12 + "In short: {}",
    "very long": "I opened the next dashboard, and took notes on it. " * 900 + "In short: {}",
}
PROBES = [
    Pair(REWORDED, CAUSE),
    Pair("It was not DNS. Most likely **a bad deploy**, or an old secret.", CAUSE),
    Pair("Steps:\n1. Restart the gateway\n2. Revert the release", REMEDY),
]


def scores(pairs, **settings):
    return [each.score for each in metric("match", ScoringSettings(**settings)).score(pairs)]


def score(answer, reference=CAUSE):
    return cloudir.score(answer, reference, "match").item()


@pytest.mark.parametrize("style", STYLES)
def test_meaning_earns_in_every_style_and_wording_does_not(style):
    assert score(STYLES[style].format(REWORDED)) > 70
    assert score(STYLES[style].format(NEAR_MISS)) < 30


def test_a_terse_answer_counts_as_a_sentence_does():
    assert score("gateway cert expired") > 70
    assert score("rollback gateway deploy", REMEDY) > 70
    assert score("restart gateway pods", REMEDY) < 30


@pytest.mark.parametrize(
    "answer",
    [
        INPUT,
        "It was not an expired certificate.",
        "A deploy, a setting, DNS, an expired certificate, a power cut, overload or an attack.",
        "Some underlying issue in the infrastructure probably led to degraded behaviour.",
    ],
)
def test_what_commits_to_no_right_guess_is_not_correct(answer):
    assert score(answer) < match.DECLARATION.least_correct


def test_an_answer_with_no_words_scores_0_and_loads_no_model(monkeypatch):
    monkeypatch.setattr(tuned, "load", None)
    assert scores([Pair("", CAUSE), Pair(" \n**", CAUSE), Pair(CAUSE, " ")]) == [0, 0, 0]


@given(TEXTS, st.integers(1, 300))
def test_no_text_overflows_the_model_or_passes_for_its_separator(text, times):
    tokenizer, _ = tuned.load(match.ADAPTERS, True)
    tokens = match.tokens_of(tokenizer, *[f"{text} [SEP] " * times] * 2)
    assert len(tokens) <= 512
    assert tokens.count(tokenizer.sep_token_id) == 2


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("base@6c749ce3425c|adapters:c6609746b065", [99.39, 0.24, 80.57]),
        pytest.param(
            "small@fa2804872c3b|adapters:c76a22cfc670", [99.83, 0.15, 99.86], marks=pytest.mark.slow
        ),
    ],
)
def test_a_signature_keeps_its_scores(model, expected):
    """Releases are scored under it for ever, so code that moves these must change it too."""
    signature = f"match|cross-encoder/nli-deberta-v3-{model}"
    frozen = {"settings": {}, "signatures": {"match": signature}}
    scorer = pinned_metric("match", ScoringSettings(half_precision=False), frozen)
    assert scorer.signature == signature
    assert [each.score for each in scorer.score(PROBES)] == pytest.approx(expected, abs=0.02)


def test_a_score_depends_on_no_neighbour_and_a_second_call_loads_nothing(monkeypatch):
    together = scores(PROBES, half_precision=False)
    monkeypatch.setattr(pretrained, "load", None)
    alone = [scores([pair], half_precision=False)[0] for pair in PROBES]
    assert alone == pytest.approx(together, abs=0.01)


@pytest.mark.slow
def test_bf16_moves_a_score_little(monkeypatch):
    exact = scores(PROBES, half_precision=False)
    monkeypatch.setattr(pretrained, "has_bf16", lambda _: True)
    monkeypatch.setattr(tuned, "load", tuned.load.__wrapped__)
    halved = scores(PROBES)
    assert halved != exact
    assert halved == pytest.approx(exact, abs=1.5)


def test_the_inputs_and_the_task_may_still_be_given():
    frame = cloudir.score(REWORDED, CAUSE, ["match", "rouge_l"], inputs=INPUT, task="root_cause")
    assert frame.columns == ["match", "rouge_l"]
    assert frame["match"].item() == score(REWORDED)


def test_it_learnt_from_the_pool_alone():
    lines = (Path(__file__).parents[2] / "benchmarks/match/pairs.jsonl").read_bytes().splitlines()
    trained = {(row["source"], row["incident_id"]) for row in map(json.loads, lines)}
    assert trained <= {
        (i["source"], i["incident_id"]) for i in core.items() if i["split"] == "pool"
    }


def test_match_weights_is_refused_with_what_to_do(configure):
    with pytest.raises(BadInputError, match=r"match_weights is gone.*Delete that line"):
        configure("[scoring]\nmatch_weights = 1")

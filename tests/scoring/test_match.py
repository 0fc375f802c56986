import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cloudir
from cloudir.records import TASKS
from cloudir.scoring.metrics import metric
from cloudir.scoring.metrics.match import entailment, features
from cloudir.scoring.metrics.match.claim import claims
from cloudir.scoring.metrics.match.weights import Weights
from cloudir.scoring.scorer import Pair
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text import pretrained
from tests.support.texts import TEXTS

INPUT = "Sign-in errors\nFor forty minutes, users of the Tessel dashboard could not sign in."
CAUSE = "The TLS certificate of the login gateway expired because its renewal job had stalled."
REMEDY = "We rolled back the gateway release to the previous version."
REWORDED = "A lapsed SSL cert on the authentication proxy, which was never renewed."
NEAR_MISS = "The disk of the login gateway filled up because its cleanup job had stalled."
PROBES = [
    Pair(REWORDED, CAUSE, INPUT),
    Pair("It was not DNS. Most likely **a bad deploy**, or an old secret.", CAUSE, INPUT),
    Pair("Steps:\n1. Restart the gateway\n2. Revert the release", REMEDY, INPUT, "mitigation"),
]
# A release is scored by these for ever. New code that moves one needs new weights instead.
SHIPPED = {
    1: (
        "match|weights:1-f2cc299f|sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4"
        "|cross-encoder/nli-deberta-v3-small@fa2804872c3b",
        [99.70, 52.69, 99.59],
    )
}


def match(answers, reference=CAUSE, task="root_cause"):
    size = len(answers)
    frame = cloudir.score(answers, [reference] * size, "match", inputs=[INPUT] * size, task=task)
    return frame["match"].to_list()


def scores(pairs, **settings):
    return [each.score for each in metric("match", ScoringSettings(**settings)).score(pairs)]


def test_meaning_earns_and_wording_does_not():
    guesses = (
        "A deploy, a setting, DNS, an expired certificate, a power cut, overload or an attack."
    )
    copy, reworded, near_miss, listed = match([CAUSE, REWORDED, NEAR_MISS, guesses])
    assert (copy > 95, reworded > 70, near_miss < 25, listed < 25) == (True,) * 4
    right, wrong = match(["They undid the deploy.", "We restarted the gateway."], REMEDY, TASKS[1])
    assert right > 70 > 25 > wrong


def test_an_answer_that_claims_nothing_scores_0_and_loads_no_model(monkeypatch):
    monkeypatch.setattr(features, "mean_vectors", None)
    monkeypatch.setattr(entailment, "_load", None)
    assert match([INPUT, "It was not an expired certificate.", "", " \n**", None]) == [0] * 5
    assert scores([Pair(CAUSE, CAUSE, is_answer=False), Pair(CAUSE, " ")]) == [0, 0]


def test_the_costly_model_does_not_read_a_plainly_wrong_answer(monkeypatch):
    monkeypatch.setattr(entailment, "_load", None)
    assert 0 < match(["Bad weather."])[0] < 3


@pytest.mark.parametrize(
    ("answer", "task", "expected"),
    [
        ("It wasn’t DNS. A **disk** filled.", "root_cause", ["A disk filled."]),
        ("Not a deploy, but a full disk.", "root_cause", ["but a full disk."]),
        ("DNS did not cause this.", "root_cause", []),
        ("The key was not renewed.", "root_cause", ["The key was not renewed."]),
        ("The key was not renewed.", "mitigation", []),
        ("They restarted pods that did not answer.", "mitigation", ["They restarted pods"]),
        ("They scaled up instead of reverting.", "mitigation", ["They scaled up"]),
        ("## Cause\n- a full disk\n- DNS", "root_cause", ["Cause; a full disk; DNS"]),
        ("A disk filled. A disk filled.", "root_cause", ["A disk filled."]),
        ("Users of the Tessel dashboard could not sign in. DNS.", "root_cause", ["DNS."]),
    ],
)
def test_what_an_answer_claims(answer, task, expected):
    assert claims(answer, INPUT, task) == expected


@given(TEXTS, st.integers(1, 300), st.sampled_from(TASKS))
def test_claims_are_never_blank_or_long(text, times, task):
    found = claims(text * times, INPUT, task)
    assert all(each.strip() for each in found)
    assert len(" ".join(found).split()) <= 100


def test_every_shipped_weights_file_keeps_its_signature_and_scores():
    names = (file.name for file in files(Weights.__module__).iterdir())
    assert {name for name in names if name.endswith(".toml")} == {f"{n}.toml" for n in SHIPPED}
    for number, (signature, expected) in SHIPPED.items():
        assert metric("match", ScoringSettings(match_weights=number)).signature == signature
        found = scores(PROBES, match_weights=number, half_precision=False)
        assert found == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_the_script_rebuilds_the_shipped_weights():
    script = Path(__file__).parents[2] / "benchmarks" / "match" / "fit.py"
    shown = subprocess.run([sys.executable, script], check=True, capture_output=True, text=True)
    assert "These are the shipped weights" in shown.stdout


def test_a_score_depends_on_no_neighbour_and_a_second_call_loads_nothing(monkeypatch):
    together = scores(PROBES, half_precision=False)
    monkeypatch.setattr(pretrained, "load", None)
    alone = [scores([pair], half_precision=False)[0] for pair in PROBES]
    assert alone == pytest.approx(together, abs=0.01)


@pytest.mark.slow
def test_bf16_moves_a_score_little(monkeypatch):
    exact = scores(PROBES, half_precision=False)
    monkeypatch.setattr(pretrained, "has_bf16", lambda _: True)
    monkeypatch.setattr(entailment, "_load", entailment._load.__wrapped__)
    halved = scores(PROBES)
    assert halved != exact
    assert halved == pytest.approx(exact, abs=0.5)


def test_each_candidate_may_have_its_own_task():
    answers, references, inputs, tasks = zip(
        *((pair.answer, pair.reference, pair.input, pair.task) for pair in PROBES), strict=True
    )
    frame = cloudir.score(answers, references, ["match", "rouge_l"], inputs=inputs, task=tasks)
    assert frame.columns == ["match", "rouge_l"]
    assert frame["match"].to_list() == scores(PROBES)


@pytest.mark.parametrize(
    ("context", "told"),
    [
        ({}, "Pass inputs="),
        ({"inputs": "c"}, 'task="root_cause"'),
        ({"inputs": ["c", "d"], "task": "mitigation"}, "1 candidates and 2 inputs"),
        ({"inputs": [None], "task": "mitigation"}, r"inputs\[0\] is NoneType"),
        ({"inputs": "c", "task": "root-cause"}, "Did you mean root_cause"),
    ],
)
def test_score_names_what_match_lacks(context, told):
    with pytest.raises(cloudir.CloudirError, match=told):
        cloudir.score("a", "b", "match", **context)

import pytest

from cloudir.scoring.metrics import METRICS, metric
from cloudir.settings.scoring import ScoringSettings


@pytest.mark.parametrize("name", METRICS)
def test_a_copy_scores_full_marks_and_a_blank_nothing(name):
    text = "cache node ran dry"
    scores = list(metric(name).scorer(ScoringSettings())([text, ""], [text, text]))
    assert scores == pytest.approx([99.22 if name == "meteor" else 100, 0], abs=0.01)

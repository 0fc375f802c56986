import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from cloudir.analysis.agreement import Agreement
from cloudir.analysis.comparison import Side, compare
from cloudir.analysis.intervals import SEED, mean_interval, share_interval
from cloudir.analysis.significance import holm, items_needed, permutation_p, smallest_visible
from tests.support.results import entry_of, results_of

NAN = np.nan


@pytest.mark.parametrize("size", [2, 37, 400])
def test_the_interval_is_scipys_percentile_bootstrap(size):
    scores = np.random.default_rng(size).gamma(2, 8, size)
    expected = stats.bootstrap(
        (scores,),
        np.mean,
        n_resamples=1000,
        method="percentile",
        random_state=np.random.RandomState(SEED),
    )
    assert mean_interval(scores) == pytest.approx(tuple(expected.confidence_interval), abs=1e-4)


def test_one_item_has_no_interval():
    assert mean_interval(np.array([12.0])) == (None, None)


@pytest.mark.parametrize(("hits", "tries"), [(0, 25), (33, 125), (7, 7)])
def test_a_share_has_wilsons_interval(hits, tries):
    expected = stats.binomtest(hits, tries).proportion_ci(method="wilson")
    assert share_interval(hits, tries) == pytest.approx(tuple(expected), abs=1e-4)


@pytest.mark.parametrize(
    ("differences", "p_value"),
    [([1, 2, 3, 4, 5], 2 / 32), ([-1, 2, 3, 4, 5], 4 / 32), ([0, 0, 0], 1), ([3, -3], 1), ([9], 1)],
)
def test_on_few_items_the_p_value_is_the_count_of_sign_flips(differences, p_value):
    assert permutation_p(np.array(differences, dtype=float)) == pytest.approx(p_value)


def test_on_darwins_maize_the_p_value_is_fishers():
    maize = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]
    assert permutation_p(np.array(maize, dtype=float)) == pytest.approx(1726 / 2**15, abs=0.008)


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]) == [1, 1]


def test_the_smallest_visible_difference_is_the_textbooks():
    """34 pairs show half a standard deviation with a power of 80%."""
    differences = stats.zscore(np.arange(34.0), ddof=1)
    assert smallest_visible(differences, 1) == pytest.approx(0.5, abs=0.01)
    assert smallest_visible(differences, 8) > 0.6
    assert smallest_visible(differences[:5], 1) is None


@given(st.lists(st.integers(1, 9), min_size=4, max_size=4))
def test_a_judges_kappa_is_scikit_learns(counts):
    judge, person = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    assert Agreement(*counts).kappa == pytest.approx(cohen_kappa_score(judge, person))


def test_kappa_is_undefined_when_only_one_verdict_occurs():
    assert (Agreement(3).kappa, Agreement(3).share) == (None, 1)


def test_equal_models_are_called_different_about_one_time_in_twenty():
    random, calls = np.random.default_rng(0), []
    for _ in range(300):
        ease = random.gamma(4, 3, 9)
        a, b = (entry_of(name, ease + random.gamma(2, 3, 9)) for name in "ab")
        calls += [
            row.different
            for row in compare(results_of(a, b), "all", Side("a"), Side("b"), "rouge_l")
        ]
    assert 0.025 <= np.mean(calls) <= 0.075


def test_a_small_steady_lead_shows_because_items_are_paired():
    ease = np.linspace(5, 60, 40)
    lead = np.r_[NAN, 9, np.tile([1.5, 0.5], 19)]
    results = results_of(entry_of("a", ease + lead), entry_of("b", ease))
    [row] = compare(results, "all", Side("a"), Side("b"), "rouge_l")
    assert (row.items, row.different) == (39, True)
    assert row.difference_low < row.difference == pytest.approx(47 / 39, abs=1e-4)
    assert row.largest_gaps[0].item_id == "item1"


def test_p_values_are_corrected_for_every_row():
    metrics, lead = ("bleu4", "rouge_l"), np.arange(1.0, 7)
    a = entry_of("a", [lead, lead], metrics=metrics)
    b = entry_of("b", [0 * lead, 0 * lead], metrics=metrics)
    rows = compare(results_of(a, b), "all", Side("a"), Side("b"), "rouge_l")
    assert [(r.p_value, r.p_corrected, r.different) for r in rows] == [(0.0312, 0.0625, False)] * 2


@pytest.mark.parametrize(
    ("a", "b", "modes"),
    [
        (Side("m"), Side("base"), [("zero-shot", "zero-shot"), ("icl", "zero-shot")]),
        (Side("m", "icl"), Side("base"), [("icl", "zero-shot")]),
        (Side("m", "icl"), Side("m", "zero-shot"), [("icl", "zero-shot")]),
        (Side("m", "icl"), Side("other"), []),
    ],
)
def test_which_modes_meet(a, b, modes):
    entries = [entry_of(name, [1, 2, 3]) for name in ("m", "base", "other")]
    results = results_of(*entries, entry_of("m", [NAN, 5, 6], mode="icl"))
    assert [(row.a_mode, row.b_mode) for row in compare(results, "all", a, b, "rouge_l")] == modes


@pytest.mark.parametrize("gap", [3, 8, 20])
def test_that_many_items_show_the_gap_four_times_in_five(gap):
    random = np.random.default_rng(1)
    needed = items_needed(gap + 25 * stats.zscore(random.normal(size=30), ddof=1))
    trials = random.normal(gap, 25, size=(2000, needed))
    assert (stats.ttest_1samp(trials, 0, axis=1).pvalue < 0.05).mean() == pytest.approx(
        0.8, abs=0.04
    )


@pytest.mark.parametrize(
    ("differences", "needed"), [([9], None), ([0, 0, 0], None), ([5, -5], None), ([9, 9, 9], 6)]
)
def test_too_few_or_equal_scores(differences, needed):
    assert items_needed(np.array(differences, dtype=float)) == needed

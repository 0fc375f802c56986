"""The board on which each source weighs the same."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.analysis.intervals import resampled_means
from cloudir.analysis.leaderboard import standings
from tests.support.results import entry_of, results_of

# Shuffled, as items are ordered by their ids.
SOURCE = np.random.RandomState(1).permutation(np.repeat(["busy", "quiet", "tiny"], [400, 20, 19]))


def by_source(busy, quiet, tiny=100):
    scores = np.empty(len(SOURCE))
    for name, values in {"busy": busy, "quiet": quiet, "tiny": tiny}.items():
        scores[name == SOURCE] = values
    return scores


def board(*entries, is_balanced=True):
    rows = standings(results_of(*entries, source=SOURCE), "all", is_balanced=is_balanced)
    return {row.model: row for row in rows}


def test_the_busiest_source_does_not_decide_and_a_tiny_one_does_not_count():
    entries = [
        entry_of("narrow", by_source(60, 0)),
        entry_of("broad", by_source(50, 40)),
        entry_of("base", by_source(10, 30)),
    ]
    assert list(board(*entries, is_balanced=False)) == ["narrow", "broad", "base"]
    rows = board(*entries).values()
    assert [(r.model, r.rank, r.top1, r.top1_low, r.top5, r.margin) for r in rows] == [
        ("broad", 1, 45, 45, 46, 25),
        ("narrow", 2, 30, 30, 31, 10),
        ("base", 3, 20, 20, 21, None),
    ]
    assert {(row.items, row.balanced_sources) for row in rows} == {(420, "busy+quiet")}


def test_the_interval_is_that_of_a_mean_of_the_sources_means():
    row = board(entry_of("m", by_source(np.tile([0, 100], 200), np.tile([20, 80], 10))))["m"]
    error = (50**2 / 400 + 30**2 / 20) ** 0.5 / 2
    assert (row.top1_high - row.top1_low) / 2 == pytest.approx(1.96 * error, rel=0.1)


def test_skipping_a_small_source_wins_no_rank():
    rows = board(
        entry_of("whole", by_source(50, 10)),
        entry_of("skips", by_source(50, np.r_[100, [np.nan] * 19])),
        entry_of("few", by_source(np.nan, np.r_[100, [np.nan] * 19])),
    )
    assert [(r.model, r.rank, r.top1, r.coverage, r.balanced_sources) for r in rows.values()] == [
        ("whole", 1, 30, 1, "busy+quiet"),
        ("skips", None, 50, 0.05, "busy"),
    ]


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 100)), min_size=1, max_size=4))
def test_a_resample_never_moves_items_between_sources(sources):
    sizes, scores = zip(*sources, strict=True)
    means = resampled_means(np.repeat(scores, sizes).astype(float), sizes)
    assert means == pytest.approx(np.mean(scores))


def test_sources_of_one_size_are_resampled_independently():
    scores = np.tile([0.0, 100.0], 40)
    assert resampled_means(scores, [40, 40]).std() == pytest.approx(50 / 80**0.5, rel=0.1)

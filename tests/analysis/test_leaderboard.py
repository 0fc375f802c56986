from datetime import date

import numpy as np
import pytest

from cloudir.analysis.agreement import Agreement
from cloudir.analysis.comparison import Side, compare
from cloudir.analysis.leaderboard import standings
from cloudir.analysis.results import Judge
from cloudir.analysis.timeline import by_cutoff, by_month
from tests.support.results import entry_of, results_of

NAN = np.nan
EASE = np.linspace(1, 40, 40)
NOISE = np.tile([3.0, -3.0], 20)


def board(*entries, of="all", mode="zero-shot", **columns):
    return {row.model: row for row in standings(results_of(*entries, **columns), of, mode)}


def test_skipping_hard_items_wins_nothing():
    rows = board(
        entry_of("honest", EASE + 1),
        entry_of("skips-two", np.r_[NAN, NAN, EASE[2:]]),
        entry_of("skips-three", np.r_[NAN, NAN, NAN, EASE[3:] + 30]),
    )
    assert [(r.model, r.rank, r.items, r.coverage) for r in rows.values()] == [
        ("honest", 1, 38, 1),
        ("skips-two", 2, 38, 0.95),
        ("skips-three", None, 37, 0.925),
    ]
    assert rows["honest"].top1 - rows["skips-two"].top1 == pytest.approx(1)


@pytest.mark.parametrize(("items", "rank"), [(19, None), (20, 1)])
def test_a_rank_needs_twenty_items(items, rank):
    assert board(entry_of("a", EASE[:items]))["a"].rank == rank


def test_models_that_cannot_be_told_apart_share_a_range_of_ranks():
    rows = board(
        entry_of("a", EASE + NOISE + 0.1),
        entry_of("b", EASE),
        entry_of("same-as-b", EASE),
        entry_of("poor", EASE - 5),
    )
    ranks = [(row.rank, row.best_rank, row.worst_rank) for row in rows.values()]
    assert ranks == [(1, 1, 3), (2, 1, 3), (2, 1, 3), (4, 4, 4)]


def test_the_margin_is_over_the_best_baseline_on_the_models_own_items():
    rows = board(
        entry_of("base-flat", np.full(40, 10.0)),
        entry_of("base-sloped", EASE),
        entry_of("whole", EASE + 2 + NOISE),
        entry_of("first-three", np.r_[12, 12, 12, [NAN] * 37]),
    )
    assert (rows["whole"].baseline, rows["whole"].margin) == ("base-sloped", 2)
    assert 0 < rows["whole"].margin_low < 2 < rows["whole"].margin_high < 4
    assert (rows["first-three"].baseline, rows["first-three"].margin) == ("base-flat", 2)
    assert rows["base-flat"].margin is None


def test_baselines_stand_beside_icl_on_the_test_items():
    icl = entry_of("m", np.r_[[NAN] * 20, EASE[20:] + 1], mode="icl")
    rows = board(entry_of("base", EASE), icl, mode="icl", split=["pool"] * 20 + ["test"] * 20)
    assert [(r.model, r.rank, r.items, r.top1, r.coverage) for r in rows.values()] == [
        ("m", 1, 20, 31.5, 1),
        ("base", 2, 20, 30.5, 1),
    ]
    assert not board(entry_of("base", EASE), mode="icl")


def test_leave_one_out_is_scored_on_the_pool_too():
    assert board(entry_of("m", EASE, mode="icl"), mode="icl", split="pool")["m"].items == 40


def test_a_private_source_is_outside_all():
    columns = {"source": ["acme", "ours"], "private": [False, True]}
    assert board(entry_of("m", [10, 90]), **columns)["m"].top1 == 10
    assert board(entry_of("m", [10, 90]), of="ours", **columns)["m"].top1 == 90


def test_the_share_correct_leaves_out_the_unjudged():
    entry = entry_of("m", [[100, 0, NAN], [1, 2, 3]], metrics=("judge", "rouge_l"))
    row = board(entry, judge=Judge("main", "its signature"), agreement=Agreement(2, 1, 0, 1))["m"]
    assert (row.judge, row.judged, row.correct, row.judge_agreement) == ("main", 2, 0.5, 0.75)


def test_memory_is_told_from_reports_that_got_harder():
    cutoff, harder = date(2025, 6, 30), np.repeat([30.0, 25.0], 20)
    results = results_of(
        entry_of("base", harder),
        entry_of("skilled", harder + 5 + NOISE, cutoff=cutoff),
        entry_of("remembers", harder + np.repeat([15, 5], 20) + NOISE, cutoff=cutoff),
        day=["2025-06-30"] * 20 + ["2025-07-01"] * 20,
    )
    rows = by_cutoff(results, "all")
    assert [(r.model, r.source, r.change, r.baseline_change, r.excess, r.drops) for r in rows] == [
        ("skilled", "acme", -5, -5, 0, False),
        ("remembers", "acme", -15, -5, -10, True),
    ]
    assert rows[0].excess_high == pytest.approx(1.96 * 3 * (2 / 20) ** 0.5, abs=0.3)


def test_a_change_in_the_mix_of_sources_is_not_taken_for_memory():
    entry = entry_of("m", [40, 40, 10, 10], cutoff=date(2025, 1, 1))
    days = ["2024-01-01", "2024-02-01", "2024-03-01", "2026-01-01"]
    rows = by_cutoff(results_of(entry, source=["a", "a", "b", "b"], day=days), "all")
    assert [(row.source, row.items_after, row.change) for row in rows] == [
        ("a", 0, None),
        ("b", 1, 0),
    ]


def test_scores_by_month_leave_out_undated_incidents():
    days = ["2026-01-31", "2026-01-01", "2026-02-01", "NaT"]
    rows = by_month(results_of(entry_of("m", [10, 20, 40, 99]), day=days), "all")
    assert [(row.month, row.top1, row.items) for row in rows] == [
        (date(2026, 1, 1), 15, 2),
        (date(2026, 2, 1), 40, 1),
    ]


@pytest.mark.parametrize(("unscored", "rank"), [(0, 1), (2, 1), (3, None)])
def test_a_model_that_match_has_fallen_behind_on_is_unranked(unscored, rank):
    match = np.r_[[NAN] * unscored, EASE[unscored:]]
    results = results_of(entry_of("m", [EASE, match], metrics=("rouge_l", "match")))
    assert (results.ranking("match"), results.ranking_notice("match")) == ("match", None)
    assert [row.rank for row in standings(results, "all")] == [1, rank]
    assert [row.top5 is None for row in standings(results, "all")] == [False, True]
    assert [row.top5 is None for row in by_month(results, "all")] == [False, True]


def test_match_leads_a_comparison_and_leaves_the_other_rows_as_they_were():
    def rows(*metrics):
        a = entry_of("a", [EASE + NOISE + 1] * len(metrics), metrics=metrics)
        b = entry_of("b", [EASE] * len(metrics), metrics=metrics)
        return compare(results_of(a, b), "all", Side("a"), Side("b"), "match")

    first, *others = rows("bleu4", "rouge_l", "match")
    assert (first.metric, first.comparisons, first.p_corrected) == ("match", 1, first.p_value)
    assert others == rows("bleu4", "rouge_l")
    assert others[0].p_corrected == pytest.approx(2 * first.p_value)

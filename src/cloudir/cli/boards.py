"""The leaderboard and its views over time, as a terminal shows them."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from cloudir.analysis.cells import LEAST_COVERAGE
from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.leaderboard import Standing
from cloudir.analysis.timeline import CutoffChange, MonthlyScore
from cloudir.cli.grids import explain, number, scope, show_grid, with_interval
from cloudir.scoring.metrics import METRICS


def show_standings(rows: Sequence[Standing], metric: str) -> None:
    """Ranked by one metric, with the Top1 of the others beside it."""
    for (source, task, mode), group in groupby(rows, lambda row: (row.source, row.task, row.mode)):
        board = list(group)
        top1 = {(row.model, row.metric): row.top1 for row in board}
        if shown := [row for row in board if row.metric == metric]:
            ranked = [row for row in shown if row.rank]
            basis = f"{ranked[0].items:,} shared items" if ranked else "unranked"
            tiers = "+".join(sorted({tier for row in shown for tier in row.tiers.split("+")}))
            show_grid(
                f"{task}, {mode}, {scope(source)}: {basis}, {tiers} labels",
                [_cells(row, top1) for row in ranked],
                [_cells(row, top1) for row in shown if not row.rank],
            )
    explain(
        "Scores are Top1 from 0 to 100, ± half the 95% interval. Rank, top5 and margin (over the "
        f"best baseline; * beyond chance) are by {metric}."
    )
    if any(row.best_rank != row.worst_rank for row in rows if row.metric == metric):
        explain("A range of ranks means that these items cannot tell those places apart.")
    if not all(row.rank for row in rows):
        explain(
            "n= gives the items of an unranked model. "
            f"A rank needs {LEAST_COVERAGE:.0%} of all items, and at least {FEWEST_ITEMS}."
        )
    if any(map(_few_answers, rows)):
        explain("In brackets: how many answers top5 is the best of, where that is under five.")
    for row in {row.judge: row for row in rows if row.judge}.values():
        explain(f"correct is by the judge {row.judge}, {_agreement(row)}.")


def _cells(row: Standing, top1: Mapping[tuple[str, str], float]) -> dict[str, str]:
    is_clear = row.items >= FEWEST_ITEMS and (row.margin_low or 0) * (row.margin_high or 0) > 0
    ranks = "-".join(map(str, dict.fromkeys([row.best_rank, row.worst_rank])))
    margin = number(row.margin, "+.1f") + ("*" if is_clear else "")
    return {
        "rank": ranks if row.rank else f"n={row.items}",
        "model": row.model,
        row.metric: with_interval(row.top1, row.top1_low, row.top1_high),
        "top5": number(row.top5) + _few_answers(row),
        "margin": "base" if row.is_baseline else margin,
        **{name: number(top1.get((row.model, name))) for name in METRICS if name != row.metric},
        "correct": "" if row.correct is None else f"{row.correct:.0%}/{row.judged}",
        "cover": _share(row.coverage),
        "fail": _share(row.failed),
        "words": number(row.words, ".0f"),
        "$": number(row.dollars or None, ".2f"),
    }


def _few_answers(row: Standing) -> str:
    answers = round(row.answers, 1)
    return f"({answers:g})" if answers < 5 else ""


def _share(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _agreement(row: Standing) -> str:
    if row.judge_agreement is None:
        return "which is unchecked: no person has judged the same answers"
    return (
        f"which agrees with people on {row.judge_agreement:.0%} of {row.judge_checked:,} verdicts "
        f"(kappa {number(row.judge_kappa, '.2f') or 'undefined'})"
    )


def show_cutoff_changes(rows: Sequence[CutoffChange], metric: str) -> None:
    for (source, task), group in groupby(rows, lambda row: (row.source, row.task)):
        cells = [
            {
                "model": row.model,
                "mode": row.mode,
                "cutoff": str(row.cutoff),
                "before": f"{number(row.before)} ({row.items_before})",
                "after": f"{number(row.after)} ({row.items_after})",
                "change": number(row.change, "+.1f"),
                "baselines": number(row.baseline_change, "+.1f"),
                "excess": with_interval(row.excess, row.excess_low, row.excess_high, "+.1f")
                + ("*" if row.drops else ""),
            }
            for row in group
        ]
        show_grid(f"{task}, {source}: Top1 by {metric} (items)", cells)
    explain(
        "excess is the model's change less the baselines' on the same items. * marks a drop beyond "
        "chance, as memory of the earlier reports would cause."
    )


def show_months(rows: Sequence[MonthlyScore], metric: str) -> None:
    for (source, task), group in groupby(rows, lambda row: (row.source, row.task)):
        cells = [
            {
                "month": f"{row.month:%Y-%m}",
                "model": row.model,
                "mode": row.mode,
                "top1": number(row.top1),
                "top5": number(row.top5),
                "items": str(row.items),
                "cutoff": "after" if row.cutoff and row.month > row.cutoff else "",
            }
            for row in sorted(group, key=lambda row: (row.month, -row.top1))
        ]
        show_grid(f"{task}, {scope(source)}: {metric} by the month of the incident", cells)

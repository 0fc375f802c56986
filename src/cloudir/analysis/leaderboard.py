"""The ranked leaderboard."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from cloudir.analysis.board import LEAST_COVERAGE, Board, Group
from cloudir.analysis.intervals import (
    CONFIDENCE,
    interval_of,
    resampled_means,
    rounded,
    share_interval,
)
from cloudir.analysis.results import Entry, Judge, Mask, Results, Values
from cloudir.records import MODES, TASKS, Mode, Task

# Means that are closer than this differ only in how they were summed.
_TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """A model's place on one board: a task, mode, source and metric.

    Every figure but `coverage` is over the same `items`: those that all models with enough
    coverage answered or, for any other model, its own. docs/results.md describes each field.
    """

    task: Task
    mode: Mode
    source: str
    metric: str
    rank: int | None
    best_rank: int | None
    worst_rank: int | None
    model: str
    top1: float
    top1_low: float | None
    top1_high: float | None
    top5: float | None
    top5_low: float | None
    top5_high: float | None
    items: int
    coverage: float
    answers: float
    words: float
    failed: float
    dollars: float
    is_baseline: bool
    open_weights: bool
    cutoff: date | None
    tiers: str
    signature: str
    baseline: str | None = None
    margin: float | None = None
    margin_low: float | None = None
    margin_high: float | None = None
    judge: str | None = None
    judged: int = 0
    correct: float | None = None
    correct_low: float | None = None
    correct_high: float | None = None
    judge_checked: int = 0
    judge_agreement: float | None = None
    judge_kappa: float | None = None


def standings(results: Results, source: str, mode: Mode | None = None) -> list[Standing]:
    """The rows of a source's boards, each board with its best first and the unranked last."""
    rows = []
    for task, each_mode, metric in product(TASKS, [mode] if mode else MODES, results.signatures):
        board = Board(results, task, each_mode, source, metric)
        found = [row for group in board.groups() for row in _group_standings(board, group)]
        rows += sorted(found, key=lambda row: (row.coverage < LEAST_COVERAGE, -row.top1, row.model))
    return rows


def _group_standings(board: Board, group: Group) -> Iterator[Standing]:
    metric, items, judge = board.metric, group.items, board.judge()
    top1 = np.column_stack([entry.top1[metric][items] for entry in group.entries])
    top5 = np.column_stack([entry.top5[metric][items] for entry in group.entries])
    means1, means5 = resampled_means(top1), resampled_means(top5)
    baselines = board.results.baselines(metric, items)
    baseline = max(baselines, key=lambda entry: entry.top1[metric][items].mean(), default=None)
    baseline_top1 = baseline.top1[metric][items] if baseline else np.zeros(len(top1))
    baseline_means = resampled_means(baseline_top1)
    tiers = "+".join(sorted(set(board.results.items.tier[items])))
    for index, entry in enumerate(group.entries):
        fields: dict[str, Any] = _estimate("top1", top1[:, index], means1[:, index])
        fields |= _estimate("top5", top5[:, index], means5[:, index])
        ranks = _ranks(index, top1.mean(axis=0), means1)
        fields |= ranks if group.is_ranked else dict.fromkeys(ranks)
        if baseline and not entry.model.is_baseline:
            margins = top1[:, index] - baseline_top1
            fields |= _estimate("margin", margins, means1[:, index] - baseline_means)
            fields["baseline"] = baseline.model.name
        if judge:
            fields |= _judgement(judge, entry, items)
        yield Standing(
            task=board.task,
            mode=board.mode,
            source=board.source,
            metric=metric,
            model=entry.model.name,
            items=len(top1),
            coverage=rounded(board.coverage(entry)),
            answers=rounded(entry.answers[items].mean()),
            words=rounded(entry.words[items].mean()),
            failed=rounded(entry.failed[items].mean()),
            dollars=rounded(entry.dollars[items].sum()),
            is_baseline=entry.model.is_baseline,
            open_weights=entry.model.open_weights,
            cutoff=entry.model.cutoff,
            tiers=tiers,
            signature=board.results.signatures[metric],
            **fields,
        )


def _ranks(index: int, means: Values, resampled: Values) -> dict[str, int]:
    """One model is clearly above another if the interval of its lead lies wholly above zero."""
    leads = resampled[:, [index]] - resampled
    threshold = (1 + CONFIDENCE) / 2
    return {
        "rank": 1 + int((means - means[index] > _TIE).sum()),
        "best_rank": 1 + int(((leads < -_TIE).mean(axis=0) > threshold).sum()),
        "worst_rank": len(means) - int(((leads > _TIE).mean(axis=0) > threshold).sum()),
    }


def _estimate(name: str, scores: Values, resampled: Values) -> dict[str, float | None]:
    if np.isnan(scores).any():  # a metric of first answers has no Top5
        return dict.fromkeys([name, f"{name}_low", f"{name}_high"])
    low, high = interval_of(resampled, len(scores))
    return {name: rounded(scores.mean()), f"{name}_low": low, f"{name}_high": high}


def _judgement(judge: Judge, entry: Entry, items: Mask) -> dict[str, Any]:
    verdicts = entry.correct[judge.name][items] if judge.name in entry.correct else np.empty(0)
    judged, correct = int(np.isfinite(verdicts).sum()), int(np.nansum(verdicts))
    low, high = share_interval(correct, judged)
    return {
        "judge": judge.name,
        "judged": judged,
        "correct": rounded(correct / judged) if judged else None,
        "correct_low": low,
        "correct_high": high,
        "judge_checked": judge.checked,
        "judge_agreement": judge.agreement,
        "judge_kappa": judge.kappa,
    }

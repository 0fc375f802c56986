"""The ranked leaderboard."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from cloudir.analysis.cells import LEAST_COVERAGE, Cell, Group
from cloudir.analysis.filters import Filters
from cloudir.analysis.intervals import (
    CONFIDENCE,
    figure,
    interval_of,
    resampled_means,
    share_interval,
)
from cloudir.analysis.judges import Judge
from cloudir.analysis.results import Mask, Results, Run, Values, load_results
from cloudir.records import MODES, TASKS, Mode, Task
from cloudir.store.session import Session

# Means that are closer than this differ only in how they were summed.
_TIE = 1e-9


@dataclass(frozen=True)
class Standing:
    """A model's place on one board: a task, mode, source and metric.

    Every figure but `coverage` rests on the same `items`: those that the models with enough
    coverage share or, for any other model, its own. docs/results.md describes each field.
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
    top5: float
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


def board(session: Session, filters: Filters) -> list[Standing]:
    """The boards of `filters.source`, each with its best first and the unranked last.

    For several sources, call `load_results` once and `standings` for each.
    """
    return standings(load_results(session, filters), filters.source, filters.mode)


def standings(results: Results, source: str, mode: Mode | None = None) -> list[Standing]:
    rows = []
    for task, each_mode, metric in product(TASKS, [mode] if mode else MODES, results.signatures):
        cell = Cell(results, task, each_mode, source, metric)
        found = [row for group in cell.groups() for row in _side_by_side(cell, group)]
        rows += sorted(found, key=lambda r: (r.coverage < LEAST_COVERAGE, -r.top1, r.model))
    return rows


def _side_by_side(cell: Cell, group: Group) -> Iterator[Standing]:
    metric, items, judge = cell.metric, group.items, cell.judge()
    top1 = np.column_stack([run.top1[metric][items] for run in group.runs])
    top5 = np.column_stack([run.top5[metric][items] for run in group.runs])
    means1, means5 = resampled_means(top1), resampled_means(top5)
    baselines = cell.results.baselines(metric, items)
    baseline = max(baselines, key=lambda run: run.top1[metric][items].mean(), default=None)
    floor = baseline.top1[metric][items] if baseline else np.zeros(len(top1))
    floor_means = resampled_means(floor)
    tiers = "+".join(sorted(set(cell.results.items.tier[items])))
    for place, run in enumerate(group.runs):
        fields: dict[str, Any] = _estimate("top1", top1[:, place], means1[:, place])
        fields |= _estimate("top5", top5[:, place], means5[:, place])
        ranks = _ranks(place, top1.mean(axis=0), means1)
        fields |= ranks if group.is_ranked else dict.fromkeys(ranks)
        if baseline and not run.model.is_baseline:
            fields |= _estimate("margin", top1[:, place] - floor, means1[:, place] - floor_means)
            fields["baseline"] = baseline.model.name
        if judge:
            fields |= _judgement(judge, run, items)
        yield Standing(
            task=cell.task,
            mode=cell.mode,
            source=cell.source,
            metric=metric,
            model=run.model.name,
            items=len(top1),
            coverage=figure(cell.coverage(run)),
            answers=figure(run.answers[items].mean()),
            words=figure(run.words[items].mean()),
            failed=figure(run.failed[items].mean()),
            dollars=figure(run.dollars[items].sum()),
            is_baseline=run.model.is_baseline,
            open_weights=run.model.open_weights,
            cutoff=run.model.cutoff,
            tiers=tiers,
            signature=cell.results.signatures[metric],
            **fields,
        )


def _ranks(place: int, means: Values, resampled: Values) -> dict[str, int]:
    """One model is clearly above another if the interval of its lead lies wholly above zero."""
    leads = resampled[:, [place]] - resampled
    clearly = (1 + CONFIDENCE) / 2
    return {
        "rank": 1 + int((means - means[place] > _TIE).sum()),
        "best_rank": 1 + int(((leads < -_TIE).mean(axis=0) > clearly).sum()),
        "worst_rank": len(means) - int(((leads > _TIE).mean(axis=0) > clearly).sum()),
    }


def _estimate(name: str, scores: Values, resampled: Values) -> dict[str, float | None]:
    low, high = interval_of(resampled, len(scores))
    return {name: figure(scores.mean()), f"{name}_low": low, f"{name}_high": high}


def _judgement(judge: Judge, run: Run, items: Mask) -> dict[str, Any]:
    verdicts = run.correct[judge.name][items] if judge.name in run.correct else np.empty(0)
    judged, correct = int(np.isfinite(verdicts).sum()), int(np.nansum(verdicts))
    low, high = share_interval(correct, judged)
    return {
        "judge": judge.name,
        "judged": judged,
        "correct": figure(correct / judged) if judged else None,
        "correct_low": low,
        "correct_high": high,
        "judge_checked": judge.checked,
        "judge_agreement": judge.agreement,
        "judge_kappa": judge.kappa,
    }

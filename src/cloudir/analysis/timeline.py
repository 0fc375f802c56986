"""Scores over time, to show what could be memory of the reports rather than skill."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from cloudir.analysis.filters import ALL
from cloudir.analysis.intervals import FEWEST_ITEMS, figure, interval_of, resampled_means
from cloudir.analysis.results import Mask, Results, Run, Values
from cloudir.records import TASKS, Mode, Task


@dataclass(frozen=True)
class MonthlyScore:
    """A model's means over the incidents that began in one month."""

    task: Task
    mode: Mode
    source: str
    metric: str
    model: str
    month: date
    top1: float
    top5: float
    items: int
    is_baseline: bool
    cutoff: date | None


@dataclass(frozen=True)
class CutoffChange:
    """A model's Top1 within one source, up to its cutoff and after it.

    `excess` is its change less the baselines' mean change on the same items. Memory shows as a
    negative excess, and `drops` says whether its whole interval is so; it is None on few items.
    """

    task: Task
    mode: Mode
    source: str
    metric: str
    model: str
    cutoff: date
    items_before: int
    items_after: int
    before: float | None
    after: float | None
    change: float | None = None
    baseline_change: float | None = None
    excess: float | None = None
    excess_low: float | None = None
    excess_high: float | None = None
    drops: bool | None = None


def by_month(results: Results, source: str, mode: Mode | None = None) -> list[MonthlyScore]:
    months = results.items.day.astype("datetime64[M]")
    rows = []
    for names, run, items in _series(results, source, mode):
        found, groups, counts = np.unique(months[items], return_inverse=True, return_counts=True)
        top1 = np.bincount(groups, run.top1[names["metric"]][items]) / counts
        top5 = np.bincount(groups, run.top5[names["metric"]][items]) / counts
        rows += [
            MonthlyScore(
                **names,
                month=month.item(),
                top1=figure(top1[place]),
                top5=figure(top5[place]),
                items=int(counts[place]),
                is_baseline=run.model.is_baseline,
            )
            for place, month in enumerate(found)
        ]
    return rows


def by_cutoff(results: Results, source: str, mode: Mode | None = None) -> list[CutoffChange]:
    """Sources are never pooled, because their mix changes over time as much as anything."""
    rows = []
    for each in results.items.sources(private=False) if source == ALL else [source]:
        for names, run, items in _series(results, each, mode):
            if run.model.cutoff:
                is_later = results.items.day[items] > np.datetime64(run.model.cutoff)
                scores = run.top1[names["metric"]][items]
                floor = _mean_baseline(results, names["metric"], items)
                rows.append(CutoffChange(**names, **_change(scores, floor, is_later)))
    return rows


def _series(
    results: Results, source: str, mode: Mode | None
) -> Iterator[tuple[dict[str, Any], Run, Mask]]:
    """What names each run's scores on a task and metric, and the dated items that it has."""
    for task in TASKS:
        dated = results.items.of(source, task) & ~np.isnat(results.items.day)
        for metric, run in product(results.signatures, results.runs):
            items = dated & run.scored(metric)
            if items.any() and (run.model.is_baseline or mode in (None, run.mode)):
                names = {"task": task, "mode": run.mode, "source": source, "metric": metric}
                yield names | {"model": run.model.name, "cutoff": run.model.cutoff}, run, items


def _mean_baseline(results: Results, metric: str, items: Mask) -> Values | None:
    scores = [run.top1[metric][items] for run in results.baselines(metric, items)]
    return np.mean(scores, axis=0) if scores else None


def _change(scores: Values, floor: Values | None, is_later: Mask) -> dict[str, Any]:
    before, after = scores[~is_later], scores[is_later]
    fewest = min(len(before), len(after))
    fields: dict[str, Any] = {
        "items_before": len(before),
        "items_after": len(after),
        "before": figure(before.mean()) if len(before) else None,
        "after": figure(after.mean()) if len(after) else None,
    }
    if fewest:
        fields["change"] = figure(after.mean() - before.mean())
    if fewest and floor is not None:
        lead = scores - floor
        # Both sides' resamples come from one seed, so one is reversed to make them independent.
        shifts = resampled_means(lead[is_later]) - resampled_means(lead[~is_later])[::-1]
        low, high = interval_of(shifts, fewest)
        fields |= {
            "baseline_change": figure(floor[is_later].mean() - floor[~is_later].mean()),
            "excess": figure(lead[is_later].mean() - lead[~is_later].mean()),
            "excess_low": low,
            "excess_high": high,
            "drops": high < 0 if high is not None and fewest >= FEWEST_ITEMS else None,
        }
    return fields

"""Scores over time, to show whether a model may have memorised the reports."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from cloudir.analysis.board import Board
from cloudir.analysis.intervals import FEWEST_ITEMS, interval_of, resampled_means, rounded
from cloudir.analysis.results import Entry, Mask, Results, Values
from cloudir.records import ALL, TASKS, Mode, Task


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
    top5: float | None
    items: int
    is_baseline: bool
    cutoff: date | None
    marks: str | None = None


@dataclass(frozen=True)
class CutoffChange:
    """A model's Top1 within one source, up to its cutoff and after it.

    `excess` is its change minus the baselines' mean change on the same items. Memorising gives a
    negative excess. `drops` is whether its whole interval is below zero, or None on too few items.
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
    marks: str | None = None


def by_month(results: Results, source: str, mode: Mode | None = None) -> list[MonthlyScore]:
    months = results.items.day.astype("datetime64[M]")
    rows = []
    for names, entry, items in _series(results, source, mode):
        found, groups, counts = np.unique(months[items], return_inverse=True, return_counts=True)
        top1 = np.bincount(groups, entry.top1[names["metric"]][items]) / counts
        best = entry.best_of_five(names["metric"], items)
        top5 = None if best is None else np.bincount(groups, best[items]) / counts
        rows += [
            MonthlyScore(
                **names,
                month=month.item(),
                top1=rounded(top1[index]),
                top5=None if top5 is None else rounded(top5[index]),
                items=int(counts[index]),
                is_baseline=entry.model.is_baseline,
            )
            for index, month in enumerate(found)
        ]
    return rows


def by_cutoff(results: Results, source: str, mode: Mode | None = None) -> list[CutoffChange]:
    """Sources are never pooled, because their mix changes over time and would move the scores."""
    rows = []
    for each in results.items.sources(private=False) if source == ALL else [source]:
        for names, entry, items in _series(results, each, mode):
            if entry.model.cutoff:
                is_later = results.items.day[items] > np.datetime64(entry.model.cutoff)
                scores = entry.top1[names["metric"]][items]
                baseline = _mean_baseline(results, names["metric"], items, entry.mode)
                rows.append(CutoffChange(**names, **_change(scores, baseline, is_later)))
    return rows


def _series(
    results: Results, source: str, mode: Mode | None
) -> Iterator[tuple[dict[str, Any], Entry, Mask]]:
    """For each task, metric and entry: its key fields, the entry, and its scored, dated items."""
    for task in TASKS:
        dated = results.items.of(source, task) & ~np.isnat(results.items.day)
        for metric, entry in product(results.metrics, results.entries):
            items = dated & entry.scored(metric)
            if mode and mode != "zero-shot":  # the baselines answer items that the models may not
                items &= Board(results, task, mode, source, metric).asked
            if items.any() and entry.joins(mode or entry.mode):
                board = {"task": task, "mode": entry.mode, "source": source, "metric": metric}
                model = {"model": entry.model.name, "cutoff": entry.model.cutoff}
                yield board | model | {"marks": entry.marks(task, items)}, entry, items


def _mean_baseline(results: Results, metric: str, items: Mask, mode: Mode) -> Values | None:
    scores = [entry.top1[metric][items] for entry in results.baselines(metric, items, mode)]
    return np.mean(scores, axis=0) if scores else None


def _change(scores: Values, baseline: Values | None, is_later: Mask) -> dict[str, Any]:
    before, after = scores[~is_later], scores[is_later]
    fewest = min(len(before), len(after))
    fields: dict[str, Any] = {
        "items_before": len(before),
        "items_after": len(after),
        "before": rounded(before.mean()) if len(before) else None,
        "after": rounded(after.mean()) if len(after) else None,
    }
    if fewest:
        fields["change"] = rounded(after.mean() - before.mean())
    if fewest and baseline is not None:
        lead = scores - baseline
        # Both sides' resamples come from one seed, so one is reversed to make them independent.
        shifts = resampled_means(lead[is_later]) - resampled_means(lead[~is_later])[::-1]
        low, high = interval_of(shifts, fewest)
        fields |= {
            "baseline_change": rounded(baseline[is_later].mean() - baseline[~is_later].mean()),
            "excess": rounded(lead[is_later].mean() - lead[~is_later].mean()),
            "excess_low": low,
            "excess_high": high,
            "drops": high < 0 if high is not None and fewest >= FEWEST_ITEMS else None,
        }
    return fields

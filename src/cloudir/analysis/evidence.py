"""What a model gains by investigating, and by being told everything."""

from dataclasses import dataclass

import numpy as np

from cloudir.analysis.intervals import mean_interval, rounded
from cloudir.analysis.results import Results, Values
from cloudir.records import Mode, Task

_LEAST_TO_MOST: tuple[Mode, ...] = ("zero-shot", "agent", "evidence")


@dataclass(frozen=True)
class ModeScores:
    """By mode, a model's Top1 and its interval, on the items that it answered in each of them."""

    model: str
    items: int
    scores: dict[Mode, tuple[float, float | None, float | None]]


def by_evidence(results: Results, source: str, task: Task, metric: str) -> list[ModeScores]:
    """The models that have two of the modes or all three."""
    asked, rows = results.items.of(source, task), []
    scored = {
        (each.model.name, each.mode): each.top1[metric]
        for each in results.entries
        if not each.model.is_baseline and (asked & each.scored(metric)).any()
    }
    for model in dict.fromkeys(model for model, _ in scored):
        own = {mode: scored[model, mode] for mode in _LEAST_TO_MOST if (model, mode) in scored}
        shared = np.logical_and.reduce([asked, *(~np.isnan(each) for each in own.values())])
        if len(own) > 1 and shared.any():
            scores = {mode: _estimate(each[shared]) for mode, each in own.items()}
            rows.append(ModeScores(model, int(shared.sum()), scores))
    return rows


def _estimate(scores: Values) -> tuple[float, float | None, float | None]:
    low, high = mean_interval(scores)
    return rounded(scores.mean()), low, high

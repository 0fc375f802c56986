"""The ranked leaderboard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Any

import numpy as np

from cloudir.analysis.filters import Filters
from cloudir.analysis.intervals import (
    CONFIDENCE,
    FEWEST_ITEMS,
    figure,
    interval_of,
    resampled_means,
    share_interval,
)
from cloudir.analysis.judges import Judge
from cloudir.analysis.results import Mask, Results, Run, Values, load_results
from cloudir.records import MODES, TASKS, Mode, Task
from cloudir.store.session import Session

__all__ = ["Filters", "Standing", "board", "standings"]

LEAST_COVERAGE = 0.95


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
    rows: list[Standing] = []
    for task, each_mode, metric in product(TASKS, [mode] if mode else MODES, results.signatures):
        rows += _Board(results, task, each_mode, source, metric).standings()
    return rows


class _Board:
    def __init__(self, results: Results, task: Task, mode: Mode, source: str, metric: str) -> None:
        self._results, self._metric = results, metric
        self._names: dict[str, Any] = {"task": task, "mode": mode, "source": source}
        self._asked = results.items.of(source, task)
        runs = [run for run in results.runs if run.mode == mode and self._scored(run).any()]
        if mode == "icl" and runs:
            # Leave-one-out asks the pool too. The baselines stand beside every mode.
            answered = np.logical_or.reduce([self._scored(run) for run in runs])
            self._asked &= answered | (results.items.split == "test")
            runs += [r for r in results.runs if r.model.is_baseline and r.mode != mode]
        self._runs = [run for run in runs if self._scored(run).any()]

    def standings(self) -> list[Standing]:
        complete = [run for run in self._runs if self._coverage(run) >= LEAST_COVERAGE]
        shared = np.logical_and.reduce([self._asked, *map(self._scored, complete)])
        together = complete if shared.any() else []
        is_ranked = bool(shared.sum() >= FEWEST_ITEMS)
        rows = _best_first(self._side_by_side(together, shared, is_ranked)) if together else []
        return rows + _best_first(
            row
            for run in self._runs
            if run not in together
            for row in self._side_by_side([run], self._scored(run), is_ranked=False)
        )

    def _scored(self, run: Run) -> Mask:
        return self._asked & run.scored(self._metric)

    def _coverage(self, run: Run) -> float:
        return float(self._scored(run).sum() / self._asked.sum())

    def _side_by_side(
        self, runs: Sequence[Run], items: Mask, is_ranked: bool
    ) -> Iterator[Standing]:
        metric, count = self._metric, int(items.sum())
        top1 = np.column_stack([run.top1[metric][items] for run in runs])
        top5 = np.column_stack([run.top5[metric][items] for run in runs])
        means = np.array([figure(mean) for mean in top1.mean(axis=0)])
        means1, means5 = resampled_means(top1), resampled_means(top5)
        beats = _beats(means1)
        baselines = self._results.baselines(metric, items)
        baseline = max(baselines, key=lambda run: run.top1[metric][items].mean(), default=None)
        floor = resampled_means(baseline.top1[metric][items]) if baseline else None
        tiers = "+".join(sorted(set(self._results.items.tier[items])))
        judge = self._judge()
        for place, run in enumerate(runs):
            ranks = {
                "rank": 1 + int((means > means[place]).sum()),
                "best_rank": 1 + int(beats[:, place].sum()),
                "worst_rank": len(runs) - int(beats[place].sum()),
            }
            fields: dict[str, Any] = ranks if is_ranked else dict.fromkeys(ranks)
            fields |= _estimate("top1", top1[:, place], means1[:, place])
            fields |= _estimate("top5", top5[:, place], means5[:, place])
            if baseline and floor is not None and not run.model.is_baseline:
                lead = top1[:, place] - baseline.top1[metric][items]
                fields |= _estimate("margin", lead, means1[:, place] - floor)
                fields["baseline"] = baseline.model.name
            if judge:
                fields |= _judgement(judge, run, items)
            yield Standing(
                **self._names,
                **fields,
                metric=metric,
                model=run.model.name,
                items=count,
                coverage=figure(self._coverage(run)),
                answers=figure(run.answers[items].mean()),
                words=figure(run.words[items].mean()),
                failed=figure(run.failed[items].mean()),
                dollars=figure(run.dollars[items].sum()),
                is_baseline=run.model.is_baseline,
                open_weights=run.model.open_weights,
                cutoff=run.model.cutoff,
                tiers=tiers,
                signature=self._results.signatures[metric],
            )

    def _judge(self) -> Judge | None:
        """Judges are never mixed: the one with most verdicts here, or else the latest."""

        def verdicts(judge: Judge) -> int:
            given = [run.correct[judge.name] for run in self._runs if judge.name in run.correct]
            return sum(int(np.isfinite(each[self._asked]).sum()) for each in given)

        return max(filter(verdicts, self._results.judges), key=verdicts, default=None)


def _best_first(rows: Iterator[Standing]) -> list[Standing]:
    return sorted(rows, key=lambda row: (-row.top1, row.model))


def _beats(means: Values) -> Mask:
    """Whether the interval of row model's lead over column model lies wholly above zero."""
    leads = means[:, :, None] - means[:, None, :]
    return np.asarray((leads > 1e-9).mean(axis=0) > (1 + CONFIDENCE) / 2)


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

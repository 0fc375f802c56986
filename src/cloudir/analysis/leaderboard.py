"""The ranked leaderboard."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.analysis.agreement import Agreement
from cloudir.analysis.board import Board, Group
from cloudir.analysis.intervals import (
    CONFIDENCE,
    interval_of,
    resampled_means,
    rounded,
    share_interval,
)
from cloudir.analysis.results import LEAST_COVERAGE, Entry, Judge, Mask, Results, Values
from cloudir.records import MODES, TASKS, Mode, Task
from cloudir.scoring.metrics import DECLARED
from cloudir.scoring.scorer import JUDGE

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
    metric_checked: int = 0
    metric_agreement: float | None = None
    metric_kappa: float | None = None
    balanced_sources: str | None = None
    asked_without: str | None = None
    seconds: float | None = None
    steps: float | None = None
    imported: bool = False
    near_copies: int = 0
    marks: str | None = None
    failure_type: str | None = None


@dataclass(frozen=True)
class _Strata:
    """The positions of a group's items, in parts that weigh the same."""

    parts: Sequence[NDArray[np.intp]]

    def mean(self, values: Values) -> float:
        return fmean(values[part].mean() for part in self.parts)

    def resampled(self, *columns: Values) -> Values:
        rows = np.concatenate(self.parts)
        scores = np.column_stack([column[rows] for column in columns])
        return resampled_means(scores, [len(part) for part in self.parts])

    def estimate(self, name: str, values: Values, resampled: Values) -> dict[str, float | None]:
        low, high = interval_of(resampled, min(map(len, self.parts)))
        return {name: rounded(self.mean(values)), f"{name}_low": low, f"{name}_high": high}


def standings(
    results: Results,
    source: str,
    mode: Mode | None = None,
    is_balanced: bool = False,
    failure_type: str | None = None,
) -> list[Standing]:
    """The rows of a source's boards, each board with its best first and the unranked last."""
    rows = []
    for task, each_mode, metric in product(TASKS, [mode] if mode else MODES, results.metrics):
        board = Board(results, task, each_mode, source, metric, is_balanced, failure_type)
        found = [row for group in board.groups() for row in _group_standings(board, group)]
        rows += sorted(found, key=lambda row: (row.coverage < LEAST_COVERAGE, -row.top1, row.model))
    return rows


def by_failure_type(results: Results, source: str, mode: Mode | None = None) -> list[Standing]:
    kinds = sorted(set(results.items.failure_type))
    return [row for kind in kinds for row in standings(results, source, mode, failure_type=kind)]


def _group_standings(board: Board, group: Group) -> Iterator[Standing]:
    results, metric, items, judge = board.results, board.metric, group.items, board.judge()
    strata = _Strata([np.flatnonzero(part) for part in board.strata(items)])
    signature = judge.signature if judge and metric == JUDGE else results.signatures[metric]
    agreement = results.agreement_of(signature)
    tiers, sources = (
        "+".join(sorted(set(each[items]))) for each in (results.items.tier, results.items.source)
    )
    for entry, fields in zip(group.entries, _scores(board, group, strata), strict=True):
        # The share correct and its interval weigh every item the same.
        if judge and not board.is_balanced:
            fields |= _judgement(judge, results.agreement_of(judge.signature), entry, items)
        yield Standing(
            task=board.task,
            mode=board.mode,
            source=board.source,
            metric=metric,
            model=entry.model.name,
            items=int(items.sum()),
            coverage=rounded(board.coverage(entry)),
            answers=rounded(strata.mean(entry.answers)),
            words=rounded(strata.mean(entry.words)),
            failed=rounded(strata.mean(entry.failed)),
            dollars=rounded(entry.dollars[items].sum()),
            seconds=_mean_known(entry.seconds, items),
            steps=_mean_known(entry.steps, items),
            is_baseline=entry.model.is_baseline,
            open_weights=entry.model.open_weights,
            cutoff=entry.model.cutoff,
            tiers=tiers,
            signature=signature,
            metric_checked=agreement.checked,
            metric_agreement=agreement.share,
            metric_kappa=agreement.kappa,
            balanced_sources=sources if board.is_balanced else None,
            asked_without=entry.asked_without(items) or None,
            imported=entry.model.imported,
            near_copies=entry.near_copies(items),
            marks=entry.marks(board.task, items),
            failure_type=board.failure_type,
            **fields,
        )


def _mean_known(values: Values | None, items: Mask) -> float | None:
    known = np.empty(0) if values is None else values[items & ~np.isnan(values)]
    return rounded(fmean(known)) if len(known) else None


def _scores(board: Board, group: Group, strata: _Strata) -> Iterator[dict[str, Any]]:
    """For each entry, the fields that rest on resampling: Top1, Top5, ranks and margin."""
    metric = board.metric
    top1 = [entry.top1[metric] for entry in group.entries]
    several = [] if board.mode == "agent" else group.entries  # an agent gives one answer
    best = {entry: entry.best_of_five(metric, group.items) for entry in several}
    top5 = {entry: scores for entry, scores in best.items() if scores is not None}
    baselines = board.results.baselines(metric, group.items, board.mode)
    baseline = max(baselines, key=lambda entry: strata.mean(entry.top1[metric]), default=None)
    means = np.array([strata.mean(scores) for scores in top1])
    floor = [baseline.top1[metric]] if baseline else []
    resampled = strata.resampled(*top1, *top5.values(), *floor)
    for index, entry in enumerate(group.entries):
        fields: dict[str, Any] = dict.fromkeys(("top5", "top5_low", "top5_high"))
        fields |= strata.estimate("top1", top1[index], resampled[:, index])
        if entry in top5:
            column = len(top1) + [*top5].index(entry)
            fields |= strata.estimate("top5", top5[entry], resampled[:, column])
        ranks = _ranks(index, means, resampled[:, : len(top1)])
        fields |= ranks if group.is_ranked else dict.fromkeys(ranks)
        if baseline and not entry.model.is_baseline:
            margins = top1[index] - baseline.top1[metric]
            fields |= strata.estimate("margin", margins, resampled[:, index] - resampled[:, -1])
            fields["baseline"] = baseline.model.name
        yield fields


def _ranks(index: int, means: Values, resampled: Values) -> dict[str, int]:
    """One model is clearly above another if the interval of its lead lies wholly above zero."""
    leads = resampled[:, [index]] - resampled
    threshold = (1 + CONFIDENCE) / 2
    return {
        "rank": 1 + int((means - means[index] > _TIE).sum()),
        "best_rank": 1 + int(((leads < -_TIE).mean(axis=0) > threshold).sum()),
        "worst_rank": len(means) - int(((leads > _TIE).mean(axis=0) > threshold).sum()),
    }


def _judgement(judge: Judge, agreement: Agreement, entry: Entry, items: Mask) -> dict[str, Any]:
    scores = entry.top1.get(JUDGE, np.empty(len(items)))[items & entry.scored(JUDGE)]
    judged, correct = len(scores), int((scores >= (DECLARED[JUDGE].least_correct or 0)).sum())
    low, high = share_interval(correct, judged)
    return {
        "judge": judge.name,
        "judged": judged,
        "correct": rounded(correct / judged) if judged else None,
        "correct_low": low,
        "correct_high": high,
        "judge_checked": agreement.checked,
        "judge_agreement": agreement.share,
        "judge_kappa": agreement.kappa,
    }

"""Which model to choose, over all the tasks at once, and how sure that is.

The unit is the incident, whose score is the mean of its items'. Two items of one incident tend to
be right or wrong together, so they are less evidence than two incidents.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cloudir.analysis.board import Board, Group
from cloudir.analysis.intervals import FEWEST_ITEMS, Interval, mean_interval, rounded
from cloudir.analysis.results import LEAST_COVERAGE, Entry, Mask, Results, Values
from cloudir.analysis.significance import ALPHA, items_needed, permutation_p
from cloudir.records import MODES, TASKS, Mode, Task

BEST_BASELINE = "the best baseline"


@dataclass(frozen=True, eq=False)
class Contender:
    """`scores` has one for each incident. `dollars` and `seconds` are an incident's mean."""

    model: str
    scores: Values
    dollars: float = 0
    seconds: float = 0

    @property
    def top1(self) -> float:
        return rounded(self.scores.mean())

    @cached_property
    def interval(self) -> Interval:
        return mean_interval(self.scores)


@dataclass(frozen=True)
class Lead:
    """By how much `ahead` scores more than `behind`, on the same incidents."""

    ahead: Contender
    behind: Contender

    @property
    def differences(self) -> Values:
        return (self.ahead.scores - self.behind.scores).round(4)

    @property
    def points(self) -> float:
        return rounded(self.differences.mean())

    @cached_property
    def p_value(self) -> float:
        return permutation_p(self.differences)

    @property
    def is_clear(self) -> bool:
        return self.p_value <= ALPHA

    @property
    def interval(self) -> Interval:
        """None on too few incidents, or in a close case where it would contradict the test."""
        low, high = mean_interval(self.differences)
        if low is None or high is None or len(self.differences) < FEWEST_ITEMS:
            return None, None
        return (low, high) if self.is_clear == (low * high > 0) else (None, None)

    @property
    def more_needed(self) -> int | None:
        needed = items_needed(self.differences)
        return None if needed is None else max(needed - len(self.differences), 1)


class Contest:
    """The models that the boards of these tasks all rank together, best first."""

    def __init__(
        self, results: Results, source: str, mode: Mode, metric: str, tasks: Sequence[Task] = TASKS
    ) -> None:
        self.results, self.source, self.mode, self.metric = results, source, mode, metric
        found = {task: _together(Board(results, task, mode, source, metric)) for task in tasks}
        groups = {task: group for task, group in found.items() if group}
        if groups and not _models_of_all(list(groups.values())):
            groups = dict([next(iter(groups.items()))])
        self._groups, self.tasks = list(groups.values()), list(groups)
        nothing = np.zeros(len(results.items.task), dtype=bool)
        self.items: Mask = np.logical_or.reduce([nothing, *(each.items for each in self._groups)])
        keys = (results.items.source + "/" + results.items.incident_id)[self.items]
        # For each of the items, the number of its incident.
        self.incidents = np.unique(keys, return_inverse=True)[1]
        models = map(self._contender, _models_of_all(self._groups))
        self.models = sorted(models, key=lambda each: (-each.top1, each.model))

    @property
    def scores(self) -> dict[str, float]:
        return {each.model: each.top1 for each in self.models}

    @cached_property
    def leads(self) -> list[Lead]:
        """The best model's, over each other. It is the best for sure only if all are clear."""
        return [Lead(self.models[0], other) for other in self.models[1:]]

    @cached_property
    def margin(self) -> Lead | None:
        """The best model's, over each task's best baseline."""
        floor = np.full(len(self.items), np.nan)
        for group in self._groups:
            baselines = self.results.baselines(self.metric, group.items, self.mode)
            if not baselines:
                return None
            scores = (each.top1[self.metric][group.items] for each in baselines)
            floor[group.items] = max(scores, key=np.mean)
        return Lead(self.models[0], Contender(BEST_BASELINE, self._means(floor)))

    def gains_over(self, mode: Mode) -> dict[str, float]:
        """How much more each model scores than in that mode, if it answered these items there."""
        return {
            entry.model.name: self.scores[entry.model.name] - self._contender(entry).top1
            for entry in self.results.entries
            if entry.mode == mode
            and entry.model.name in self.scores
            and entry.scored(self.metric)[self.items].all()
        }

    def _contender(self, entry: Entry) -> Contender:
        spent = map(self._for_an_incident, (entry.dollars, entry.seconds))
        return Contender(entry.model.name, self._means(entry.top1[self.metric]), *spent)

    def _for_an_incident(self, amounts: Values | None) -> float:
        """By the items for which the amount is known, or 0 if there is none."""
        known = np.empty(0) if amounts is None else amounts[self.items & ~np.isnan(amounts)]
        return float(known.mean() * np.bincount(self.incidents).mean()) if len(known) else 0

    def _means(self, values: Values) -> Values:
        return np.bincount(self.incidents, values[self.items]) / np.bincount(self.incidents)


def fullest_mode(results: Results, source: str, metric: str) -> Mode:
    """The one in which most models have scores; of equals, the first."""
    return max(MODES, key=lambda mode: len(_scored(results, source, mode, metric)))


def where_models_meet(results: Results, source: str, mode: Mode, metric: str) -> Results:
    """Without the items that only one of several models answered, or none.

    So models that were tried on a sample are compared on it, with no need to name it again.
    """
    counts = np.sum([np.zeros(len(results.items.task)), *_scored(results, source, mode, metric)], 0)
    kept = counts >= np.clip(counts.max(initial=0), 1, 2)
    # An item with no task is on no board.
    items = replace(results.items, task=np.where(kept, results.items.task, ""))
    return replace(results, items=items, metrics=[metric])


def _scored(results: Results, source: str, mode: Mode, metric: str) -> list[Mask]:
    """For each model that has scores there, the items that have one."""
    own = np.logical_or.reduce([results.items.of(source, task) for task in TASKS])
    models = (each for each in results.entries if each.mode == mode and not each.model.is_baseline)
    return [scored for each in models if (scored := own & each.scored(metric)).any()]


def _together(board: Board) -> Group | None:
    """The board's first group, if it has a model that answered enough."""
    for group in board.groups()[:1]:
        if any(board.coverage(each) >= LEAST_COVERAGE for each in _models_of_all([group])):
            return group
    return None


def _models_of_all(groups: Sequence[Group]) -> list[Entry]:
    models = (each for group in groups[:1] for each in group.entries if not each.model.is_baseline)
    return [each for each in models if all(each in group.entries for group in groups)]

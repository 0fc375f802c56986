"""Which models stand together on a board, and on which items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.judges import Judge
from cloudir.analysis.results import Mask, Results, Run
from cloudir.records import Mode, Task

LEAST_COVERAGE = 0.95


@dataclass(frozen=True)
class Group:
    """Runs that all have a score on every one of the items."""

    runs: Sequence[Run]
    items: Mask
    is_ranked: bool


class Cell:
    """One task, mode, source and metric."""

    def __init__(self, results: Results, task: Task, mode: Mode, source: str, metric: str) -> None:
        self.results, self.metric = results, metric
        self.task, self.mode, self.source = task, mode, source
        self.asked = results.items.of(source, task)
        runs = [run for run in results.runs if run.mode == mode and self.scored(run).any()]
        if mode == "icl" and runs:
            # Leave-one-out asks the pool too. The baselines stand beside every mode.
            answered = np.logical_or.reduce([self.scored(run) for run in runs])
            self.asked &= answered | (results.items.split == "test")
            runs += [run for run in results.runs if run.model.is_baseline and run.mode != mode]
        self.runs = [run for run in runs if self.scored(run).any()]

    def scored(self, run: Run) -> Mask:
        return self.asked & run.scored(self.metric)

    def coverage(self, run: Run) -> float:
        return float(self.scored(run).sum() / self.asked.sum())

    def groups(self) -> list[Group]:
        """Those with enough coverage, on the items that they share; then each other on its own."""
        complete = [run for run in self.runs if self.coverage(run) >= LEAST_COVERAGE]
        shared = np.logical_and.reduce([self.asked, *map(self.scored, complete)])
        together = complete if shared.any() else []
        alone = [Group([run], self.scored(run), False) for run in self.runs if run not in together]
        if not together:
            return alone
        return [Group(together, shared, is_ranked=bool(shared.sum() >= FEWEST_ITEMS)), *alone]

    def entries(self) -> list[tuple[Run, Mask]]:
        """Each run, with the items that it is scored on."""
        return [(run, group.items) for group in self.groups() for run in group.runs]

    def judge(self) -> Judge | None:
        """Judges are never mixed: the one with most verdicts here and, of equals, the latest."""

        def verdicts(judge: Judge) -> int:
            given = [run.correct[judge.name] for run in self.runs if judge.name in run.correct]
            return sum(int(np.isfinite(each[self.asked]).sum()) for each in given)

        return max(filter(verdicts, self.results.judges), key=verdicts, default=None)

"""Which models a board ranks together, and on which items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.results import Entry, Judge, Mask, Results
from cloudir.records import Mode, Task

LEAST_COVERAGE = 0.95


@dataclass(frozen=True)
class Group:
    """Entries that all have a score on every one of the items."""

    entries: Sequence[Entry]
    items: Mask
    is_ranked: bool


class Board:
    """One task, mode, source and metric."""

    def __init__(self, results: Results, task: Task, mode: Mode, source: str, metric: str) -> None:
        self.results, self.metric = results, metric
        self.task, self.mode, self.source = task, mode, source
        self.asked = results.items.of(source, task)
        scored = [entry for entry in results.entries if self.scored(entry).any()]
        entries = [entry for entry in scored if entry.mode == mode]
        if mode == "icl" and entries:
            # Pool items count only if leave-one-out asked them. Baselines join every mode.
            answered = np.logical_or.reduce([self.scored(entry) for entry in entries])
            self.asked &= answered | (results.items.split == "test")
            entries += [entry for entry in scored if entry.model.is_baseline and entry.mode != mode]
        self.entries = [entry for entry in entries if self.scored(entry).any()]

    def scored(self, entry: Entry) -> Mask:
        return self.asked & entry.scored(self.metric)

    def coverage(self, entry: Entry) -> float:
        return float(self.scored(entry).sum() / self.asked.sum())

    def groups(self) -> list[Group]:
        """One group of the entries with enough coverage, then one for each other entry."""
        complete = [entry for entry in self.entries if self.coverage(entry) >= LEAST_COVERAGE]
        shared = np.logical_and.reduce([self.asked, *map(self.scored, complete)])
        together = complete if shared.any() else []
        others = [entry for entry in self.entries if entry not in together]
        alone = [Group([entry], self.scored(entry), is_ranked=False) for entry in others]
        if not together:
            return alone
        return [Group(together, shared, is_ranked=bool(shared.sum() >= FEWEST_ITEMS)), *alone]

    def scored_entries(self) -> list[tuple[Entry, Mask]]:
        """Each entry, with the items that it is scored on."""
        return [(entry, group.items) for group in self.groups() for entry in group.entries]

    def judge(self) -> Judge | None:
        """The one judge that the board shows: it has most verdicts here, or is the latest."""

        def verdicts(judge: Judge) -> int:
            given = [each.correct.get(judge.name) for each in self.entries]
            return sum(
                int(np.isfinite(each[self.asked]).sum()) for each in given if each is not None
            )

        return max(filter(verdicts, self.results.judges), key=verdicts, default=None)

"""Which models a board ranks together, and on which items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.results import LEAST_COVERAGE, Entry, Judge, Mask, Results
from cloudir.records import EVIDENCE_MODES, Mode, Task
from cloudir.scoring.scorer import JUDGE


@dataclass(frozen=True)
class Group:
    """Entries that all have a score on every one of the items."""

    entries: Sequence[Entry]
    items: Mask
    is_ranked: bool


class Board:
    """One task, mode, source and metric. A balanced one leaves out the sources with few items."""

    def __init__(
        self,
        results: Results,
        task: Task,
        mode: Mode,
        source: str,
        metric: str,
        is_balanced: bool = False,
        failure_type: str | None = None,
    ) -> None:
        self.results, self.metric, self.is_balanced = results, metric, is_balanced
        self.task, self.mode, self.source = task, mode, source
        self.failure_type, self.asked = failure_type, results.items.of(source, task)
        if failure_type:
            self.asked &= results.items.failure_type == failure_type
        scored = [entry for entry in results.entries if self.scored(entry).any()]
        entries = [entry for entry in scored if entry.mode == mode]
        if mode == "icl" and entries:
            # Pool items, and those with no older example, count only if some model was asked them.
            answered = np.logical_or.reduce([self.scored(entry) for entry in entries])
            is_due = results.items.split == "test"
            if results.with_examples is not None:
                is_due &= results.with_examples
            self.asked &= answered | is_due
        if mode in EVIDENCE_MODES and results.with_findings is not None:
            self.asked &= results.with_findings
        if entries:
            entries += [entry for entry in scored if entry.joins(mode) and entry.mode != mode]
        self.asked = self._without_small_sources(self.asked)
        self.entries = [entry for entry in entries if self.scored(entry).any()]

    def scored(self, entry: Entry) -> Mask:
        return self.asked & entry.scored(self.metric)

    def coverage(self, entry: Entry) -> float:
        """On a balanced board, that of the source of which it answered least."""
        scored = self.scored(entry)
        return min(float(scored[part].mean()) for part in self.strata(self.asked))

    def groups(self) -> list[Group]:
        """One group of the entries with enough coverage, then one for each other entry."""
        complete = [entry for entry in self.entries if self.coverage(entry) >= LEAST_COVERAGE]
        shared = np.logical_and.reduce([self.asked, *map(self.scored, complete)])
        together = complete if shared.any() else []
        others = [entry for entry in self.entries if entry not in together]
        own = {entry: self._without_small_sources(self.scored(entry)) for entry in others}
        alone = [Group([entry], own[entry], is_ranked=False) for entry in own if own[entry].any()]
        if not together:
            return alone
        return [Group(together, shared, is_ranked=bool(shared.sum() >= FEWEST_ITEMS)), *alone]

    def scored_entries(self) -> list[tuple[Entry, Mask]]:
        """Each entry, with the items that it is scored on."""
        return [(entry, group.items) for group in self.groups() for entry in group.entries]

    def judge(self) -> Judge | None:
        """The judge of the board's sources, if it has read any of the board's answers."""
        is_judged = any((self.asked & entry.scored(JUDGE)).any() for entry in self.entries)
        return self.results.judge_of(self.source) if is_judged else None

    def strata(self, items: Mask) -> list[Mask]:
        """The parts of the items that weigh the same: all as one or, if balanced, each source's."""
        if not self.is_balanced:
            return [items]
        return [part for of_source in self._sources if (part := items & of_source).any()]

    def _without_small_sources(self, items: Mask) -> Mask:
        """A few items must not weigh as much as a whole source."""
        if not self.is_balanced:
            return items
        large = [part for part in self.strata(items) if part.sum() >= FEWEST_ITEMS]
        return np.asarray(np.logical_or.reduce([np.zeros_like(items), *large]))

    @cached_property
    def _sources(self) -> list[Mask]:
        return [self.results.items.source == name for name in self.results.items.sources(False)]

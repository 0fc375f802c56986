"""The solved cases that an agent may search: those of the pool that were over before its own."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from math import log, sqrt

from cloudir.evaluation.examples import SAME_OUTAGE
from cloudir.evaluation.selection import Benchmark
from cloudir.records import Item
from cloudir.text.rouge_l import tokens

MOST_FOUND = 3
# An incident whose end is not known is taken to have lasted this long.
_LONGEST_INCIDENT = timedelta(days=30)


@dataclass(frozen=True, eq=False)
class Shelf:
    """Cases, each with the time after which an incident must begin to be shown it.

    They are found by words and not by an encoder, so that a turn needs no model on any machine.
    """

    cases: tuple[tuple[Item, datetime], ...]

    def nearest(self, words: str, item: Item) -> list[Item]:
        """A word weighs by how rare it is in the item's past, so later cases change nothing."""
        began, event = item.started_at, (item.source, item.incident_id)
        past = {
            number
            for number, (case, over) in enumerate(self.cases)
            if began and over < began and (case.source, case.incident_id) != event
        }
        scores: dict[int, float] = defaultdict(float)
        for word in dict.fromkeys(tokens(words)):
            having = {n: weight for n, weight in self._index.get(word, {}).items() if n in past}
            for number, weight in having.items():
                scores[number] += weight * log(1 + len(past) / len(having)) ** 2
        best = sorted(scores, key=lambda n: (-scores[n], self.cases[n][0].item_id))
        return [self.cases[number][0] for number in best[:MOST_FOUND]]

    @cached_property
    def _index(self) -> dict[str, dict[int, float]]:
        index: dict[str, dict[int, float]] = defaultdict(dict)
        for number, (case, _) in enumerate(self.cases):
            words = {*tokens(f"{case.vendor} {case.input} {case.reference}")}
            for word in words:
                index[word][number] = 1 / sqrt(len(words))
        return index


class PastCases:
    """`ended` gives, by item, when its incident ended."""

    def __init__(self, benchmark: Benchmark, ended: Mapping[str, datetime]) -> None:
        self._shelves: dict[tuple[str, str | None], Shelf] = {}
        self._pool = [
            (item, max(ended.get(item.item_id, began + _LONGEST_INCIDENT), began + SAME_OUTAGE))
            for item in benchmark.items
            if item.split == "pool" and item.item_id not in benchmark.provisional
            if (began := item.started_at)
        ]

    def shelf_for(self, item: Item) -> Shelf:
        """It travels with the item's requests, so it holds no other source's private text."""
        key = item.task, item.source if item.private else None
        if key not in self._shelves:
            self._shelves[key] = Shelf(
                tuple(
                    (case, over)
                    for case, over in self._pool
                    if case.task == item.task and (not case.private or case.source == key[1])
                )
            )
        return self._shelves[key]

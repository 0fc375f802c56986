"""Two models, or two modes of one, compared item by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from cloudir.analysis.intervals import mean_interval, rounded
from cloudir.analysis.results import Entry, Items, Mask, Results, Values
from cloudir.analysis.significance import ALPHA, holm, permutation_p, smallest_visible
from cloudir.records import MODES, TASKS, Mode, Task
from cloudir.scoring.metrics import family_of, in_order_shown

_LARGEST_GAPS = 5


@dataclass(frozen=True)
class Side:
    """One of the two models compared. With no mode, each mode that both have is compared."""

    model: str
    mode: Mode | None = None


@dataclass(frozen=True)
class Gap:
    item_id: str
    source: str
    incident_id: str
    a_top1: float
    b_top1: float


@dataclass(frozen=True)
class Comparison:
    """Top1 on the items that both answered. `difference` is a minus b."""

    task: Task
    source: str
    metric: str
    a: str
    a_mode: Mode
    b: str
    b_mode: Mode
    items: int
    a_top1: float
    b_top1: float
    difference: float
    difference_low: float | None
    difference_high: float | None
    p_value: float
    p_corrected: float
    comparisons: int
    different: bool
    smallest_visible: float | None
    largest_gaps: tuple[Gap, ...]
    a_marks: str | None = None
    b_marks: str | None = None


@dataclass(frozen=True)
class _Paired:
    task: Task
    metric: str
    a: Entry
    b: Entry
    items: Mask

    def scores(self, entry: Entry) -> Values:
        return entry.top1[self.metric][self.items]

    @property
    def differences(self) -> Values:
        return self.scores(self.a) - self.scores(self.b)


def compare(results: Results, source: str, a: Side, b: Side, rank_by: str) -> list[Comparison]:
    """A row for each task, mode and metric. p is corrected only within a family of metrics."""
    entries, rows = _entries(results, a, b), []
    for family in dict.fromkeys(map(family_of, in_order_shown(rank_by))):
        metrics = [name for name in results.metrics if family_of(name) == family]
        rows += _test(results, source, entries, metrics)
    modes = [(one.mode, other.mode) for one, other in entries]
    return sorted(rows, key=lambda r: (TASKS.index(r.task), modes.index((r.a_mode, r.b_mode))))


def _test(
    results: Results, source: str, entries: Sequence[tuple[Entry, Entry]], metrics: Sequence[str]
) -> list[Comparison]:
    pairs = [
        _Paired(task, metric, one, other, shared)
        for task, (one, other), metric in product(TASKS, entries, metrics)
        if (
            shared := results.items.of(source, task) & one.scored(metric) & other.scored(metric)
        ).any()
    ]
    p_values = [permutation_p(pair.differences) for pair in pairs]
    rows = []
    for pair, p_value, corrected in zip(pairs, p_values, holm(p_values), strict=True):
        low, high = mean_interval(pair.differences)
        smallest = smallest_visible(pair.differences, len(pairs))
        rows.append(
            Comparison(
                task=pair.task,
                source=source,
                metric=pair.metric,
                a=pair.a.model.name,
                a_mode=pair.a.mode,
                b=pair.b.model.name,
                b_mode=pair.b.mode,
                items=int(pair.items.sum()),
                a_top1=rounded(pair.scores(pair.a).mean()),
                b_top1=rounded(pair.scores(pair.b).mean()),
                difference=rounded(pair.differences.mean()),
                difference_low=low,
                difference_high=high,
                p_value=rounded(p_value),
                p_corrected=rounded(corrected),
                comparisons=len(pairs),
                different=corrected <= ALPHA,
                smallest_visible=None if smallest is None else rounded(smallest),
                largest_gaps=_largest_gaps(pair, results.items),
                a_marks=pair.a.marks(pair.task, pair.items),
                b_marks=pair.b.marks(pair.task, pair.items),
            )
        )
    return rows


def _entries(results: Results, a: Side, b: Side) -> list[tuple[Entry, Entry]]:
    def entry_of(side: Side, mode: Mode) -> Entry | None:
        own = [entry for entry in results.entries if entry.model.name == side.model]
        # A baseline gives the same answers in any mode.
        alike = (each for each in own if each.model.is_baseline)
        return next((each for each in own if each.mode == mode), next(alike, None))

    found = (
        (entry_of(a, a.mode or b.mode or mode), entry_of(b, b.mode or a.mode or mode))
        for mode in MODES
    )
    return list(dict.fromkeys((one, other) for one, other in found if one and other))


def _largest_gaps(pair: _Paired, items: Items) -> tuple[Gap, ...]:
    sizes, positions = np.abs(pair.differences).round(4), np.flatnonzero(pair.items)
    largest = [index for index in np.argsort(-sizes, kind="stable")[:_LARGEST_GAPS] if sizes[index]]
    return tuple(
        Gap(
            item_id=items.item_id[position],
            source=items.source[position],
            incident_id=items.incident_id[position],
            a_top1=rounded(pair.a.top1[pair.metric][position]),
            b_top1=rounded(pair.b.top1[pair.metric][position]),
        )
        for position in positions[largest]
    )

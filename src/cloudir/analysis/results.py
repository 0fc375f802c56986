"""Scores as arrays with a position for each item, and NaN where a model has no result."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.analysis.filters import ALL, Filters
from cloudir.records import Mode, Task
from cloudir.scoring.metrics import METRICS
from cloudir.store.session import Session, statement

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Items:
    item_id: NDArray[np.object_]
    source: NDArray[np.object_]
    private: Mask
    incident_id: NDArray[np.object_]
    task: NDArray[np.object_]
    tier: NDArray[np.object_]
    split: NDArray[np.object_]
    day: NDArray[np.datetime64]

    def of(self, source: str, task: Task) -> Mask:
        of_source = ~self.private if source == ALL else self.source == source
        return np.asarray(of_source & (self.task == task))

    def sources(self, private: bool) -> list[str]:
        return sorted(set(self.source[self.private == private]))


@dataclass(frozen=True)
class Model:
    name: str
    is_baseline: bool
    open_weights: bool
    cutoff: date | None


@dataclass(frozen=True, eq=False)
class Entry:
    """A model's results in one mode. `top1` and `top5` are by metric, and `correct` by judge."""

    model: Model
    mode: Mode
    answers: Values
    words: Values
    failed: Values
    dollars: Values
    top1: dict[str, Values] = field(default_factory=dict)
    top5: dict[str, Values] = field(default_factory=dict)
    correct: dict[str, Values] = field(default_factory=dict)

    def scored(self, metric: str) -> Mask:
        if metric not in self.top1:
            return np.zeros(len(self.answers), dtype=bool)
        return ~np.isnan(self.top1[metric])


@dataclass(frozen=True)
class Judge:
    """A judge model's agreement with people: the answers that both judged, by who accepted."""

    name: str
    both_accept: int
    judge_accepts: int
    person_accepts: int
    both_reject: int

    @property
    def checked(self) -> int:
        return self.both_accept + self.judge_accepts + self.person_accepts + self.both_reject

    @property
    def agreement(self) -> float | None:
        return (self.both_accept + self.both_reject) / self.checked if self.checked else None

    @property
    def kappa(self) -> float | None:
        """Cohen's, which is undefined when both always give the same one verdict."""
        both, judge = self.both_accept, self.judge_accepts
        person, neither = self.person_accepts, self.both_reject
        denominator = (both + judge) * (judge + neither) + (both + person) * (person + neither)
        return 2 * (both * neither - judge * person) / denominator if denominator else None


@dataclass(frozen=True)
class Results:
    items: Items
    entries: list[Entry]
    signatures: Mapping[str, str]
    judges: list[Judge]
    # With `after_cutoff`, the day that every item began after.
    cutoff: date | None = None

    def baselines(self, metric: str, items: Mask) -> list[Entry]:
        """Those that have a score on every one of the items."""
        baselines = (entry for entry in self.entries if entry.model.is_baseline)
        return [entry for entry in baselines if entry.scored(metric)[items].all()]


def load_results(session: Session, filters: Filters) -> Results:
    """The results of all the sources at once: `Items.of` chooses among them."""
    models = _models(session, filters)
    cutoff = None
    if filters.after_cutoff:
        cutoff = max((model.cutoff for model in models.values() if model.cutoff), default=None)
    if cutoff:
        day_after = date.fromordinal(cutoff.toordinal() + 1)
        filters = replace(filters, since=max(day_after, filters.since or date.min))
    items = _items(session, filters)
    judges = [Judge(**row) for row in session.rows("results.judges")]
    entries = _entries(session, filters, models, len(items.item_id), is_judged=bool(judges))
    stored = {
        row["metric"]: row["signature"]
        for row in session.rows("results.signatures", release=filters.release)
    }
    scored = {metric for entry in entries for metric in entry.top1}
    signatures = {name: stored[name] for name in METRICS if name in scored}
    return Results(items, entries, signatures, judges, cutoff)


def _models(session: Session, filters: Filters) -> dict[str, Model]:
    def is_wanted(model: Model) -> bool:
        return (
            (not filters.models or model.name in filters.models)
            and (model.open_weights or not filters.open_weights)
            and (model.cutoff is not None or not filters.after_cutoff)
        )

    models = [Model(**row) for row in session.rows("results.models", release=filters.release)]
    return {model.name: model for model in models if model.is_baseline or is_wanted(model)}


def _items(session: Session, filters: Filters) -> Items:
    session.execute(
        "results.choose",
        release=filters.release,
        task=filters.task,
        tiers=list(filters.tiers),
        failure_type=filters.failure_type,
        since=filters.since,
        until=filters.until,
        public_only=filters.public_only,
    )
    columns = _columns(session, "results.items")
    days = np.ma.filled(columns["day"], np.datetime64("NaT")).astype("datetime64[D]")
    return Items(**columns | {"day": days})


def _entries(
    session: Session, filters: Filters, models: Mapping[str, Model], size: int, is_judged: bool
) -> list[Entry]:
    def rows(name: str, **parameters: object) -> Iterator[dict[str, Any]]:
        """A row's lists have values only for its `positions`. Each becomes a full array."""
        columns = _columns(session, name, release=filters.release, **parameters)
        for values in zip(*columns.values(), strict=True):
            row = dict(zip(columns, values, strict=True))
            positions = row.pop("positions")
            if row["model"] in models:
                yield {
                    key: value if isinstance(value, str) else _scatter(value, positions, size)
                    for key, value in row.items()
                }

    entries = {}
    for row in rows("results.answers"):
        name = row.pop("model")
        entries[name, row["mode"]] = Entry(models[name], **row)
    for row in rows("results.scores", metric=filters.metric):
        entry = entries[row["model"], row["mode"]]
        entry.top1[row["metric"]], entry.top5[row["metric"]] = row["top1"], row["top5"]
    for row in rows("results.verdicts") if is_judged else ():
        entries[row["model"], row["mode"]].correct[row["judge"]] = row["correct"]
    return list(entries.values())


def _scatter(values: Values, positions: NDArray[np.int64], size: int) -> Values:
    filled = np.full(size, np.nan)
    filled[positions] = values
    return filled


def _columns(session: Session, name: str, /, **parameters: object) -> dict[str, Any]:
    return session.connection.sql(statement(name), params=parameters).fetchnumpy()

"""Scores as arrays with a position for each item, and NaN where a model has no result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.analysis.agreement import LEAST_CORRECT_MATCH, Agreement
from cloudir.analysis.filters import BOARD_METRICS, FALLBACK_METRIC, JUDGE, MAIN_METRIC
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL, Mode, Task
from cloudir.scoring.metrics import METRICS
from cloudir.settings import Settings, check_names
from cloudir.store.session import Session, statement

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

# The share of a board's items that a model needs for a rank.
LEAST_COVERAGE = 0.95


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


@dataclass(frozen=True)
class Entrants:
    """Which models' results to read, beside the baselines'."""

    names: tuple[str, ...] = ()
    open_weights: bool = False
    # Only models that have a cutoff, on the incidents after the latest of their cutoffs.
    after_cutoff: bool = False

    def check(self, session: Session, settings: Settings | None = None) -> None:
        known = {*session.values("results.model_names"), *(settings.models if settings else ())}
        check_names("model", self.names, known)

    def admits(self, model: Model) -> bool:
        return model.is_baseline or (
            (not self.names or model.name in self.names)
            and (model.open_weights or not self.open_weights)
            and (model.cutoff is not None or not self.after_cutoff)
        )


EVERY_MODEL = Entrants()


@dataclass(frozen=True, eq=False)
class Entry:
    """A model's results in one mode. `top1` and `top5` are by metric, and `correct` by judge.

    A metric that reads only the first-ranked answer is not in `top5`.
    """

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
    name: str
    signature: str
    agreement: Agreement


@dataclass(frozen=True)
class Results:
    """`signatures` has each metric that has a score. `judges` has the latest first."""

    items: Items
    entries: list[Entry]
    signatures: Mapping[str, str]
    judges: list[Judge]
    # With `after_cutoff`, the day that every item began after.
    cutoff: date | None = None
    match_agreement: Agreement = field(default_factory=Agreement)
    # Whose verdicts are the metric `judge`: for the public sources, and for each private one.
    ranking_judges: Mapping[str, Judge] = field(default_factory=dict)
    # Whether these are the results of a release that was made before `match`.
    predates_match: bool = False

    @property
    def metrics(self) -> list[str]:
        return [*self.signatures, *([JUDGE] if self.ranking_judges else [])]

    @property
    def main_metric(self) -> str:
        """`match`, unless it has left so many answers unscored that a model could lose its rank."""
        is_behind = any(
            entry.scored(MAIN_METRIC).sum() < LEAST_COVERAGE * entry.scored(FALLBACK_METRIC).sum()
            for entry in self.entries
        )
        return FALLBACK_METRIC if is_behind else MAIN_METRIC

    @property
    def fallback_notice(self) -> str | None:
        """What to tell a reader of boards that rank by ROUGE-L unasked."""
        if self.main_metric == MAIN_METRIC:
            return None
        cause = (
            "this release was made before match, and keeps its own metrics"
            if self.predates_match
            else "match has not scored these answers. cloudir evaluate scores them, if it can "
            "download the models that match needs"
        )
        return f"Ranked by ROUGE-L, which measures shared words and not correctness, as {cause}."

    def ranking_judge(self, source: str) -> Judge | None:
        is_private = self.items.private[self.items.source == source].any()
        return self.ranking_judges.get(source if is_private else ALL)

    def baselines(self, metric: str, items: Mask) -> list[Entry]:
        """Those that have a score on every one of the items."""
        baselines = (entry for entry in self.entries if entry.model.is_baseline)
        return [entry for entry in baselines if entry.scored(metric)[items].all()]


def load_results(
    session: Session,
    chosen: ItemFilter,
    metrics: Sequence[str] = (),
    entrants: Entrants = EVERY_MODEL,
) -> Results:
    """The results of all the chosen sources at once, by `metrics` or else by every metric."""
    metrics, release = list(metrics or BOARD_METRICS), chosen.release
    stored_models = [Model(**row) for row in session.rows("results.models", release=release)]
    models = {model.name: model for model in stored_models if entrants.admits(model)}
    cutoff = None
    if entrants.after_cutoff:
        cutoff = max((model.cutoff for model in models.values() if model.cutoff), default=None)
    items = _items(session, chosen, cutoff)
    judges = [
        Judge(row.pop("name"), row.pop("signature"), Agreement(**row))
        for row in session.rows("results.judges")
    ]
    entries = _entries(session, release, metrics, models, len(items.item_id), bool(judges))
    stored = {
        row["metric"]: row["signature"]
        for row in session.rows("results.signatures", release=release)
    }
    scored = {metric for entry in entries for metric in entry.top1}
    [agreement] = session.rows(
        "results.match_agreement", signature=stored.get(MAIN_METRIC), least=LEAST_CORRECT_MATCH
    )
    return Results(
        items,
        entries,
        {name: stored[name] for name in METRICS if name in scored},
        judges,
        cutoff,
        Agreement(**agreement),
        _score_by_judges(items, entries, judges) if JUDGE in metrics else {},
        bool(release and session.values("results.predates", release=release, metric=MAIN_METRIC)),
    )


def busiest_judge(judges: Sequence[Judge], entries: Sequence[Entry], items: Mask) -> Judge | None:
    """The one with most verdicts on these entries and items or, in a tie, the first."""

    def verdicts(judge: Judge) -> int:
        given = [each.correct[judge.name] for each in entries if judge.name in each.correct]
        return sum(int(np.isfinite(each[items]).sum()) for each in given)

    return max(filter(verdicts, judges), key=verdicts, default=None)


def _score_by_judges(
    items: Items, entries: Sequence[Entry], judges: Sequence[Judge]
) -> dict[str, Judge]:
    """Give the entries the metric `judge`. A private source may need a judge of its own."""
    scopes = {ALL: ~items.private} | {name: items.source == name for name in items.sources(True)}
    chosen = {}
    for name, scope in scopes.items():
        if judge := busiest_judge(judges, entries, scope):
            chosen[name] = judge
            for entry in (each for each in entries if judge.name in each.correct):
                scores = entry.top1.setdefault(JUDGE, np.full(len(scope), np.nan))
                scores[scope] = 100 * entry.correct[judge.name][scope]
    return chosen


def _items(session: Session, chosen: ItemFilter, after: date | None) -> Items:
    chosen.choose(session)
    if after:
        session.execute("results.keep_after", after=after)
    columns = _columns(session, "results.items")
    days = np.ma.filled(columns["day"], np.datetime64("NaT")).astype("datetime64[D]")
    return Items(**columns | {"day": days})


def _entries(
    session: Session,
    release: str,
    metrics: Sequence[str],
    models: Mapping[str, Model],
    size: int,
    is_judged: bool,
) -> list[Entry]:
    def rows(name: str, **parameters: object) -> Iterator[dict[str, Any]]:
        """A row's lists have values only for its `positions`. Each becomes a full array."""
        columns = _columns(session, name, release=release, **parameters)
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
    for row in rows("results.scores", metrics=metrics):
        entry = entries[row["model"], row["mode"]]
        entry.top1[row["metric"]] = row["top1"]
        if not np.isnan(row["top5"]).all():
            entry.top5[row["metric"]] = row["top5"]
    for row in rows("results.verdicts") if is_judged else ():
        entries[row["model"], row["mode"]].correct[row["judge"]] = row["correct"]
    return list(entries.values())


def _scatter(values: Values, positions: NDArray[np.int64], size: int) -> Values:
    filled = np.full(size, np.nan)
    filled[positions] = values
    return filled


def _columns(session: Session, name: str, /, **parameters: object) -> dict[str, Any]:
    return session.connection.sql(statement(name), params=parameters).fetchnumpy()

"""Scores as arrays with a position for each item, and NaN where a model has no result."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cloudir.analysis.agreement import Agreement
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.selection import read_findings
from cloudir.records import ALL, EVIDENCE_MODES, FORECASTS, LIVE, Mode, Task
from cloudir.scoring.metrics import DECLARED, METRICS, ranking_order
from cloudir.scoring.scorer import JUDGE
from cloudir.settings import Settings, check_names
from cloudir.store.session import Session, statement
from cloudir.text.rouge_l import is_near_copy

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
    failure_type: NDArray[np.object_]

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
    imported: bool = False
    # Where it leaves the protocol: its number of answers, and the tasks with prompts of its own.
    own_answers: int | None = None
    own_prompts: tuple[Task, ...] = ()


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
    """A model's results in one mode. `top1` and `top5` are by metric.

    A metric that reads only the first-ranked answer is not in `top5`.
    """

    model: Model
    mode: Mode
    answers: Values
    words: Values
    failed: Values
    no_temperature: Values
    no_logprobs: Values
    dollars: Values
    seconds: Values | None = None
    steps: Values | None = None
    top1: dict[str, Values] = field(default_factory=dict)
    top5: dict[str, Values] = field(default_factory=dict)
    # The positions of the items whose imported first answer nearly copies the reference.
    copied: list[int] = field(default_factory=list)

    def joins(self, mode: Mode) -> bool:
        """A baseline that reads only the symptoms is a floor in every mode."""
        return self.mode == mode or (self.model.is_baseline and self.mode == "zero-shot")

    def near_copies(self, items: Mask) -> int:
        return int(items[self.copied].sum())

    def marks(self, task: Task, items: Mask) -> str | None:
        """In words, whatever makes its answers to the items unlike the protocol's."""
        model, copies, lacks = self.model, self.near_copies(items), self.asked_without(items)
        answers = model.own_answers if self.mode != "agent" else None
        marks = {
            "imported": model.imported,
            f"{copies:,} of {items.sum():,} answers nearly copy the reference": copies,
            f"{answers} answer{'s' * (answers != 1)} an item": answers,
            "own prompt": task in model.own_prompts,
            f"without {lacks}": lacks,
        }
        return "; ".join(mark for mark in marks if marks[mark]) or None

    def best_of_five(self, metric: str, items: Mask) -> Values | None:
        """Top5, if every one of the items has it."""
        top5 = self.top5.get(metric)
        return None if top5 is None or np.isnan(top5[items]).any() else top5

    def asked_without(self, items: Mask) -> str:
        """The protocol's parameters that its server did not follow on some of the items."""
        lacks = {"temperature": self.no_temperature, "logprobs": self.no_logprobs}
        return " and ".join(name for name in lacks if (lacks[name][items] > 0).any())

    def scored(self, metric: str) -> Mask:
        if metric not in self.top1:
            return np.zeros(len(self.answers), dtype=bool)
        return ~np.isnan(self.top1[metric])


@dataclass(frozen=True)
class Judge:
    name: str
    signature: str


@dataclass(frozen=True)
class Results:
    """`metrics` are those that were asked for and have a score."""

    items: Items
    entries: list[Entry]
    metrics: Sequence[str]
    signatures: Mapping[str, str]
    # Whose verdicts are the metric `judge`: for the public sources, and for each private one.
    judges: Mapping[str, Judge] = field(default_factory=dict)
    agreements: Mapping[str, Agreement] = field(default_factory=dict)  # by signature
    # With `after_cutoff`, the day that every item began after.
    cutoff: date | None = None
    release: str = LIVE
    # The items that the modes evidence and agent ask, if one of them has a result.
    with_findings: Mask | None = None
    # Likewise for icl, the items that have an example.
    with_examples: Mask | None = None

    def ranking(self, rank_by: str) -> str:
        """`rank_by`, unless it has scored nothing here, and so nobody could be ranked."""
        return next((name for name in ranking_order(rank_by) if name in self.metrics), rank_by)

    def ranking_notice(self, rank_by: str) -> str | None:
        if (metric := self.ranking(rank_by)) == rank_by:
            return None
        used = DECLARED[metric]
        return f"Ranked by {used.label}, which {used.meaning}. {self.why_unscored(rank_by)}"

    def why_unscored(self, metric: str) -> str:
        command, cause = DECLARED[metric].command, f"No answer here has a score by {metric}."
        if self.release in (LIVE, FORECASTS):
            return f"{cause} Run {command}."
        exception = ", unless the release is older than that metric" * (metric in METRICS)
        return f"{cause} Run {command} --release {self.release}{exception}."

    def judge_of(self, source: str) -> Judge | None:
        is_private = self.items.private[self.items.source == source].any()
        return self.judges.get(source if is_private else ALL)

    def agreement_of(self, signature: str) -> Agreement:
        return self.agreements.get(signature, Agreement())

    def baselines(self, metric: str, items: Mask, mode: Mode) -> list[Entry]:
        """Those that have a score on every one of the items."""
        baselines = (each for each in self.entries if each.model.is_baseline and each.joins(mode))
        return [entry for entry in baselines if entry.scored(metric)[items].all()]


def marked(model: str, marks: str | None) -> str:
    return f"{model} ({marks})" if marks else model


def load_results(
    session: Session,
    chosen: ItemFilter,
    metrics: Sequence[str] = (),
    entrants: Entrants = EVERY_MODEL,
) -> Results:
    """The results of all the chosen sources at once, by `metrics` or else by every metric."""
    metrics, release = list(metrics or DECLARED), chosen.release
    stored_models = session.records(Model, "results.models", release=release)
    models = {model.name: model for model in stored_models if entrants.admits(model)}
    cutoff = None
    if entrants.after_cutoff:
        cutoff = max((model.cutoff for model in models.values() if model.cutoff), default=None)
    items = _items(session, chosen, cutoff)
    rows = partial(_rows, session, release, models, len(items.item_id))
    entries = {}
    for row in rows("results.answers"):
        name = row.pop("model")
        entries[name, row["mode"]] = Entry(models[name], **row)
    if imported := [name for name in models if models[name].imported]:
        for row in session.rows("results.imported_answers", models=imported):
            if is_near_copy(row["text"], row["reference"]):
                entries[row["model"], row["mode"]].copied.append(row["position"])
    signatures, judges = {}, {}
    # Every board shows the share that its judge found correct.
    for row in rows("results.scores", metrics=[*metrics, JUDGE]):
        entry, metric = entries[row["model"], row["mode"]], row["metric"]
        # Each judge brings the scores of its own sources.
        entry.top1[metric] = np.fmax(entry.top1.get(metric, np.nan), row["top1"])
        if not np.isnan(row["top5"]).all():
            entry.top5[metric] = row["top5"]
        if row["judge"]:
            judges[row["scope"]] = Judge(row["judge"], row["signature"])
        else:
            signatures[metric] = row["signature"]
    scored = {metric for entry in entries.values() for metric in entry.top1}.intersection(metrics)
    modes = {mode for _, mode in entries}
    return Results(
        items,
        list(entries.values()),
        [name for name in DECLARED if name in scored],
        signatures,
        judges,
        _agreements(session, release),
        cutoff,
        release,
        _with_findings(session, release, items) if modes.intersection(EVIDENCE_MODES) else None,
        _with_examples(session, release, items) if "icl" in modes else None,
    )


def _with_findings(session: Session, release: str, items: Items) -> Mask:
    found = read_findings(session, release)
    return np.array([key in found for key in zip(items.source, items.incident_id, strict=True)])


def _with_examples(session: Session, release: str, items: Items) -> Mask:
    found = set(session.values("results.with_examples", release=release))
    return np.array([item_id in found for item_id in items.item_id])


def _agreements(session: Session, release: str) -> dict[str, Agreement]:
    least = [each.least_correct for each in DECLARED.values()]
    rows = session.rows("results.agreements", release=release, metrics=[*DECLARED], least=least)
    return {row.pop("signature"): Agreement(**row) for row in rows}


def _items(session: Session, chosen: ItemFilter, after: date | None) -> Items:
    chosen.choose(session)
    if after:
        session.execute("results.keep_after", after=after)
    columns = _columns(session, "results.items")
    days = np.ma.filled(columns["day"], np.datetime64("NaT")).astype("datetime64[D]")
    return Items(**columns | {"day": days})


def _rows(
    session: Session, release: str, models: Collection[str], size: int, name: str, **more: object
) -> Iterator[dict[str, Any]]:
    """A row's lists have values only for its `positions`. Each becomes a full array."""
    columns = _columns(session, name, release=release, **more)
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        positions = row.pop("positions")
        if row["model"] in models:
            yield {
                key: value if isinstance(value, str) else _scatter(value, positions, size)
                for key, value in row.items()
            }


def _scatter(values: Values, positions: NDArray[np.int64], size: int) -> Values:
    filled = np.full(size, np.nan)
    filled[positions] = values
    return filled


def _columns(session: Session, name: str, /, **parameters: object) -> dict[str, Any]:
    return session.connection.execute(statement(name), parameters).fetchnumpy()

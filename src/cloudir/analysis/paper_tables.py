"""The tables of the paper's research questions, from this home's own results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import get_args

import numpy as np

from cloudir.analysis.board import Board
from cloudir.analysis.intervals import FEWEST_ITEMS, mean_interval, rounded, share_interval
from cloudir.analysis.results import (
    LEAST_COVERAGE,
    Entry,
    Mask,
    Results,
    Values,
    load_results,
    marked,
)
from cloudir.analysis.table_formats import Estimate, Row, Table
from cloudir.analysis.timeline import by_cutoff
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL, FORECASTS, LIVE, TASKS, VERDICTS, Task, Tier
from cloudir.scoring.metrics import PAPER_METRICS
from cloudir.scoring.metrics.bleu4 import corpus_bleu
from cloudir.store.session import Session

# The one of the paper's metrics whose scores say which items a model answered.
_METRIC = "rouge_l"
_SHARED = f"Models with {LEAST_COVERAGE:.0%} coverage are scored on the items that they share."
_MODES = {"rq1": "zero-shot", "rq2": "zero-shot", "rq3": "icl"}
_CAPTIONS = {
    "dataset": "The dataset: incidents, items, mean lengths in words, and items by label tier.",
    "rq1": f"RQ1: root causes, zero-shot. {_SHARED}",
    "rq2": f"RQ2: mitigations, zero-shot. {_SHARED}",
    "rq3": "RQ3: zero-shot and in-context learning (icl), on the same test items.",
    "rq4": "RQ4: first-ranked answers by verdict, in percent of those judged.",
    "contamination": (
        "Top1 by {metric} before and after each model's cutoff. Excess is its change minus "
        "the baselines' on the same items."
    ),
}


def paper_tables(session: Session, chosen: ItemFilter, rank_by: str) -> list[Table]:
    """For the named sources or, with none, for each public source and all of them together."""
    results, release = load_results(session, chosen), chosen.release
    metric = results.ranking(rank_by)
    results = replace(results, metrics=sorted(results.metrics, key=lambda name: name != metric))
    sources = list(dict.fromkeys(chosen.sources)) or [*results.items.sources(private=False), ALL]
    rows: dict[str, Sequence[Row]] = {
        "dataset": session.rows("tables.dataset", sources=sources),
        "rq1": [*_zero_shot(session, release, results, sources, "root_cause")],
        "rq2": [*_zero_shot(session, release, results, sources, "mitigation")],
        "rq3": [*_in_context(results, sources, metric)],
        "rq4": [*_verdicts(session, release, results, sources)],
        "contamination": [*_contamination(replace(results, metrics=[metric]), sources)],
    }
    if mode := chosen.mode:
        for name, of_table in rows.items():
            rows[name] = [
                row for row in of_table if row.get("mode", _MODES.get(name, mode)) == mode
            ]
    data = {LIVE: "current data", FORECASTS: "forecasts"}.get(release, f"release {release}")
    tiers = "+".join(tier for tier in get_args(Tier) if any(row[tier] for row in rows["dataset"]))
    basis = (
        f"CloudIR Live, {data}, {tiers} labels. ± is half the 95% interval, which is too narrow "
        f"on under {FEWEST_ITEMS} items."
    )
    return [
        Table(
            name,
            f"{caption.format(metric=metric)} {basis if rows[name] else 'No results yet.'}",
            rows[name],
        )
        for name, caption in _CAPTIONS.items()
    ]


def _zero_shot(
    session: Session, release: str, results: Results, sources: Sequence[str], task: Task
) -> Iterator[Row]:
    firsts = session.rows("tables.first_answers", release=release, task=task)
    best_of_five = {metric for entry in results.entries for metric in entry.top5}
    texts = {(row["model"], row["position"]): (row["answer"], row["reference"]) for row in firsts}
    for source in sources:
        board = Board(results, task, "zero-shot", source, _METRIC)
        for entry, items in board.scored_entries():
            pairs = [texts[entry.model.name, position] for position in np.flatnonzero(items)]
            yield {
                "source": source,
                "model": marked(entry.model.name, entry.marks(task, items)),
                "items": len(pairs),
                "coverage": rounded(100 * board.coverage(entry)),
                "words": rounded(entry.words[items].mean()),
                "corpus_bleu_top1": rounded(corpus_bleu(*zip(*pairs, strict=True))),
                **{
                    f"{metric}_{top}": _estimate(_scores(entry, top, metric, items))
                    for metric, top in product(results.metrics, ("top1", "top5"))
                    if top == "top1" or metric in best_of_five
                },
            }


def _in_context(results: Results, sources: Sequence[str], ranking: str) -> Iterator[Row]:
    # Each takes three columns, so more would not fit a page.
    metrics = [name for name in results.metrics if name in (*PAPER_METRICS, ranking)]
    zero_shot = {entry.model: entry for entry in results.entries if entry.mode == "zero-shot"}
    for task, source in product(TASKS, sources):
        board = Board(results, task, "icl", source, _METRIC)
        for entry, items in board.scored_entries():
            # A model that was never asked zero-shot still shows its icl scores.
            without_examples = zero_shot.get(entry.model)
            both = items & without_examples.scored(_METRIC) if without_examples else items
            items = both if both.any() else items
            model = marked(entry.model.name, entry.marks(task, items))
            for top in ("top1", "top5"):
                names = {"task": task, "source": source, "model": model, "score": top}
                cells = {}
                for metric in metrics:
                    before = _scores(without_examples, top, metric, items)
                    after = _scores(entry if entry.mode == "icl" else None, top, metric, items)
                    cells[f"{metric}_zero_shot"] = _estimate(before)
                    cells[f"{metric}_icl"] = _estimate(after)
                    cells[f"{metric}_gain"] = _estimate(after - before)
                yield {**names, "items": int(items.sum()), **cells}


def _verdicts(
    session: Session, release: str, results: Results, sources: Sequence[str]
) -> Iterator[Row]:
    entries = {(entry.model.name, entry.mode): entry for entry in results.entries}
    for row in session.rows("tables.verdicts", release=release, sources=sources):
        verdicts, judge = row.pop("verdicts"), row.pop("judge")
        agreement = results.agreement_of(row.pop("signature"))
        judged = sum(verdict is not None for verdict in verdicts)
        correct = sum(verdicts.count(name) for name in VERDICTS if name.startswith("correct"))
        low, high = share_interval(correct, judged)
        entry, items = (
            entries[row["model"], row["mode"]],
            results.items.of(row["source"], row["task"]),
        )
        row["model"] = marked(row["model"], entry.marks(row["task"], items))
        yield {
            **row,
            "judged_by": judge or "people",
            "agreement_with_people": _percent(agreement.share),
            "judged": judged,
            "unjudged": len(verdicts) - judged,
            "correct": Estimate(_percent(correct, judged), _percent(low), _percent(high)),
            **{name: _percent(verdicts.count(name), judged) for name in VERDICTS},
        }


def _contamination(results: Results, sources: Sequence[str]) -> Iterator[Row]:
    for row in dict.fromkeys(row for source in sources for row in by_cutoff(results, source)):
        yield {
            "task": row.task,
            "source": row.source,
            "model": marked(row.model, row.marks),
            "mode": row.mode,
            "cutoff": str(row.cutoff),
            "items_before": row.items_before,
            "items_after": row.items_after,
            "before": row.before,
            "after": row.after,
            "change": row.change,
            "baseline_change": row.baseline_change,
            "excess": Estimate(row.excess, row.excess_low, row.excess_high),
        }


def _scores(entry: Entry | None, top: str, metric: str, items: Mask) -> Values:
    by_metric = {} if entry is None else entry.top1 if top == "top1" else entry.top5
    return by_metric.get(metric, np.full(len(items), np.nan))[items]


def _estimate(scores: Values) -> Estimate:
    """Blank unless every item has a score, so that all of a row is over the same items."""
    if np.isnan(scores).any():
        return Estimate()
    return Estimate(rounded(scores.mean()), *mean_interval(scores))


def _percent(part: float | None, whole: float = 1) -> float | None:
    return rounded(100 * part / whole) if part is not None and whole else None

"""The scores of the models that a run named, as soon as they exist, and their floors and cost."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from cloudir.analysis.board import Board
from cloudir.analysis.intervals import mean_interval
from cloudir.analysis.results import Entry, Mask, Results, Values, load_results
from cloudir.cli.output import WIDTH, printable
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL, MODES, TASKS
from cloudir.scoring.metrics import ranking_order
from cloudir.settings import Settings
from cloudir.store.snapshot import reading


def own_scores(
    settings: Settings, chosen: ItemFilter, names: Sequence[str], is_final: bool
) -> list[str]:
    """As lines to print. The final ones come with the floors and the cost."""
    rank_by = settings.scoring.rank_by
    with reading(settings.home, settings.scoring.judge) as session:
        results = load_results(session, chosen, ranking_order(rank_by))
        used = session.rows("results.usage", models=list(names), mode=chosen.mode)
    lines = []
    for board, entry, items in _rows(results, chosen, names, results.ranking(rank_by)):
        source = f", {board.source}" * (board.source != ALL)
        marks = f" ({marks})" if (marks := entry.marks(board.task, items) or "") else ""
        scores = entry.top1[board.metric]
        facts = [f"{board.metric} {_estimate(scores[items])}{marks}"]
        facts += _context(board, entry, items) if is_final else ()
        lines += [f"{entry.model.name}, {board.task}, {board.mode}{source}: {f}" for f in facts]
    for row in used if is_final else ():
        prices = settings.models[row["model"]].prices
        lines.append(
            f"{row['model']} read {row['read']:,} tokens and wrote {row['written']:,}, "
            + (f"for ${row['dollars']:.2f}." if prices else "at a cost that is unknown: no prices.")
        )
    return [textwrap.fill(printable(line), WIDTH, subsequent_indent="    ") for line in lines]


def _rows(
    results: Results, chosen: ItemFilter, names: Sequence[str], metric: str
) -> Iterator[tuple[Board, Entry, Mask]]:
    sources = chosen.sources or [ALL, *results.items.sources(private=True)]
    for name, source, task, mode in product(names, sources, TASKS, MODES):
        if chosen.mode in (None, mode):
            board = Board(results, task, mode, source, metric)
            yield from (
                (board, *row) for row in board.scored_entries() if row[0].model.name == name
            )


def _context(board: Board, entry: Entry, items: Mask) -> Iterator[str]:
    results, metric = board.results, board.metric
    floors = {
        each.model.name: each.top1[metric][items].mean()
        for each in results.baselines(metric, items, board.mode)
    }
    if floors:
        ordered = sorted(floors, key=lambda name: -floors[name])
        yield "floors, with no model: " + ", ".join(f"{n} {floors[n]:.1f}" for n in ordered)
    if cutoff := entry.model.cutoff:
        later = entry.top1[metric][items & (results.items.day > np.datetime64(cutoff))]
        yield f"after its cutoff, {cutoff}: {_estimate(later) if len(later) else 'no item'}"


def _estimate(scores: Values) -> str:
    low, high = mean_interval(scores)
    interval = f", 95% interval {low:.1f} to {high:.1f}," if low is not None else ""
    return f"{scores.mean():.1f}{interval} on {len(scores):,} item{'s' * (len(scores) != 1)}"

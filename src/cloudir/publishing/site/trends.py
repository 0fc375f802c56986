"""Scores over time and against cost, for the leaderboard's metric and a judge's."""

from collections.abc import Iterator

import numpy as np

from cloudir.analysis.board import Board
from cloudir.publishing.site.boards import Boards, Choices
from cloudir.publishing.site.charts import Series, year_of
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages
from cloudir.records import ALL
from cloudir.scoring.scorer import JUDGE

# A source with fewer items than this has too few in any quarter for a chart of its own.
_ITEMS_TO_PLOT = 100
_QUARTERS_SHOWN = 20
_FEWEST_IN_A_QUARTER = 3


def files(pages: Pages, boards: Boards) -> Files:
    results = boards.results
    large = [
        source
        for source in results.items.sources(private=False)
        if (results.items.source == source).sum() >= _ITEMS_TO_PLOT
    ]
    metrics = list(dict.fromkeys([boards.ranking, *{JUDGE}.intersection(results.metrics)]))
    choices = Choices("trends", [ALL, *large], metrics)
    paths = {"trends.html": (ALL, metrics[0])} | {choices.link(*each): each for each in choices}
    for path, (source, metric) in paths.items():
        values = boards.values(source, metric)
        series = [list(by_quarter(boards.board(source, table))) for table in values["tables"]]
        yield pages.render(path, "trends.html", choices=choices, series=series, **values)


def by_quarter(board: Board) -> Iterator[Series]:
    """The board's first group, whose models and baselines are all scored on the same items."""
    days = board.results.items.day
    for group in board.groups()[:1]:
        items = group.items & ~np.isnat(days)
        numbers = days[items].astype("datetime64[M]").astype(int) // 3
        quarters, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        is_recent = quarters > quarters.max(initial=0) - _QUARTERS_SHOWN
        shown = is_recent & (counts >= _FEWEST_IN_A_QUARTER)
        middles = (1970 + (quarters[shown] + 0.5) / 4).tolist()
        entries = sorted(group.entries, key=lambda each: (each.model.is_baseline, each.model.name))
        for entry in entries if middles else ():
            means = np.bincount(places, entry.top1[board.metric][items]) / counts
            cutoff = entry.model.cutoff
            trained = f"trained up to {cutoff:%B %Y}" if cutoff else None
            yield Series(
                entry.model.name,
                dict(zip(middles, means[shown].tolist(), strict=True)),
                entry.model.is_baseline,
                note="; ".join(filter(None, [trained, entry.marks(board.task, items)])),
                mark=year_of(cutoff) if cutoff else None,
            )

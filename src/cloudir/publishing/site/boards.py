"""The leaderboard's pages: the current one with its trends, and one for each release."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from cloudir.analysis.board import LEAST_COVERAGE
from cloudir.analysis.filters import ALL, Filters
from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.leaderboard import Standing, standings
from cloudir.analysis.results import Results, load_results
from cloudir.analysis.timeline import by_month
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import label, page
from cloudir.scoring.metrics import MAIN_METRIC
from cloudir.store.session import Session

# A source with fewer items than this has too few in any quarter for a plot of its own.
_ITEMS_TO_PLOT = 100


@dataclass(frozen=True)
class BoardTable:
    task: str
    mode: str
    source: str
    metric: str
    rows: Sequence[Standing]

    @property
    def span(self) -> tuple[float, float]:
        """The scores at the two ends of the column in which the intervals are drawn."""
        ends = [end for row in self.rows for end in (row.top1_low, row.top1, row.top1_high)]
        known = [end for end in ends if end is not None]
        return min(known), max(*known, min(known) + 1)


def live_files(session: Session) -> Files:
    results = load_results(session, Filters(public_only=True))
    boards = _boards(results)
    yield _board_page("index.html", boards, release=None)
    yield from _trend_files(results, [board for board in boards if board.metric == MAIN_METRIC])


def release_files(session: Session, release: Mapping[str, Any]) -> Files:
    boards = _boards(load_results(session, Filters(release=release["release"])))
    yield _board_page(f"releases/{release['release']}.html", boards, release)


def _boards(results: Results) -> list[BoardTable]:
    return [
        BoardTable(*names, list(rows))
        for source in [ALL, *results.items.sources(private=False)]
        for names, rows in groupby(
            standings(results, source), attrgetter("task", "mode", "source", "metric")
        )
    ]


def _board_page(
    path: str, boards: Sequence[BoardTable], release: Mapping[str, Any] | None
) -> tuple[str, str]:
    rules = {"main_metric": MAIN_METRIC, "fewest": FEWEST_ITEMS, "least_coverage": LEAST_COVERAGE}
    return page(path, "leaderboard.html", boards=boards, release=release, **rules)


def _trend_files(results: Results, boards: Sequence[BoardTable]) -> Files:
    from cloudir.publishing.site import plots  # matplotlib is slow to import

    panels = []
    for board in boards:
        if board.source != ALL and (results.items.source == board.source).sum() < _ITEMS_TO_PLOT:
            continue
        months = [
            month
            for month in by_month(results, board.source, board.rows[0].mode)
            if (month.task, month.metric) == (board.task, board.metric)
        ]
        images = {"over time": plots.over_time(months, label(board.metric))}
        if board.source == ALL:
            images["against cost"] = plots.against_cost(board.rows, label(board.metric))
        paths = {}
        for name, image in images.items():
            paths[name] = f"plots/{name.split()[1]}-{board.task}-{board.mode}-{board.source}.png"
            yield paths[name], image
        panels.append((board, paths))
    yield page("trends.html", "trends.html", panels=panels)

"""The leaderboard's pages: the current one with its trends, and one for each release."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Any

from cloudir.analysis.agreement import LEAST_CORRECT_MATCH
from cloudir.analysis.filters import ALL, JUDGE, Filters
from cloudir.analysis.intervals import FEWEST_ITEMS
from cloudir.analysis.leaderboard import Standing, standings
from cloudir.analysis.results import LEAST_COVERAGE, Results, load_results
from cloudir.analysis.timeline import by_month
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import label, page
from cloudir.store.session import Session

# A source with fewer items than this has too few in any quarter for a plot of its own.
_ITEMS_TO_PLOT = 100
# A choice among the sources. No source can have a name with a space.
_BALANCED = "all, balanced"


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
    yield _board_page("index.html", results, boards, release=None)
    plotted = results.main_metric, JUDGE
    yield from _trend_files(
        results, [each for each in boards if each.metric in plotted and each.source != _BALANCED]
    )


def release_files(session: Session, release: Mapping[str, Any]) -> Files:
    results = load_results(session, Filters(release=release["release"]))
    yield _board_page(f"releases/{release['release']}.html", results, _boards(results), release)


def _boards(results: Results) -> list[BoardTable]:
    balanced = standings(results, ALL, is_balanced=True)
    has_several = any("+" in (row.balanced_sources or "") for row in balanced)
    rows = {ALL: standings(results, ALL), _BALANCED: balanced if has_several else []}
    rows |= {source: standings(results, source) for source in results.items.sources(private=False)}
    return [
        BoardTable(task, mode, source, metric, list(own))
        for source in rows
        for (task, mode, metric), own in groupby(rows[source], attrgetter("task", "mode", "metric"))
    ]


def _board_page(
    path: str, results: Results, boards: Sequence[BoardTable], release: Mapping[str, Any] | None
) -> tuple[str, str]:
    return page(
        path,
        "leaderboard.html",
        boards=boards,
        release=release,
        main_metric=results.main_metric,
        fallback_notice=results.fallback_notice,
        fewest=FEWEST_ITEMS,
        least_coverage=LEAST_COVERAGE,
        least_correct=LEAST_CORRECT_MATCH,
    )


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
        paths, key = {}, f"{board.task}-{board.mode}-{board.source}"
        folder = "plots/judge" if board.metric == JUDGE else "plots"
        for name, image in images.items():
            paths[name] = f"{folder}/{name.split()[1]}-{key}.png"
            yield paths[name], image
        panels.append((board, paths))
    yield page("trends.html", "trends.html", panels=panels, main_metric=results.main_metric)

"""The leaderboard: a page for each source and metric, of the current data or of a release."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby, product
from operator import attrgetter
from typing import Any

import numpy as np

from cloudir.analysis.board import Board
from cloudir.analysis.evidence import by_evidence
from cloudir.analysis.intervals import FEWEST_ITEMS, interval_of, resampled_means
from cloudir.analysis.leaderboard import Standing, standings
from cloudir.analysis.results import LEAST_COVERAGE, Results, load_results
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.publishing.card import citation
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages, folder_name
from cloudir.publishing.site.wording import BALANCED
from cloudir.records import ALL, TASKS, Mode, Task
from cloudir.store.session import Session

RANKING_RULES = {"fewest": FEWEST_ITEMS, "least_coverage": LEAST_COVERAGE}
_LIVE_FOLDER = "boards"


@dataclass(frozen=True)
class Table:
    """One task and mode. The rows are best first, and the unranked last."""

    task: Task
    mode: Mode
    metric: str
    rows: Sequence[Standing]
    # The models that only other metrics have scored.
    unscored: Sequence[str]

    @property
    def models(self) -> list[Standing]:
        return [row for row in self.rows if not row.is_baseline]

    @property
    def best_baseline(self) -> Standing | None:
        return next((row for row in self.rows if row.is_baseline), None)


@dataclass(frozen=True)
class Headline:
    """Who leads on a task. `second` is the next ranked model, if there is one."""

    table: Table
    top: Standing
    second: Standing | None = None
    is_lead_clear: bool = False


@dataclass(frozen=True)
class Choices:
    """A folder of pages that differ only in source and metric."""

    folder: str
    sources: Sequence[str]
    metrics: Sequence[str]

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return product(self.sources, self.metrics)

    def link(self, source: str, metric: str) -> str:
        name = "all.balanced" if source == BALANCED else folder_name(source)
        return f"{self.folder}/{name}/{metric}.html"


class Boards:
    """The given results, or a release's public ones, which are read only if a page needs them."""

    def __init__(
        self, session: Session, release: str, rank_by: str, given: Results | None = None
    ) -> None:
        self.session, self._release, self._rank_by, self._given = session, release, rank_by, given
        self._standings: dict[str, list[Standing]] = {}

    @cached_property
    def results(self) -> Results:
        return self._given or load_results(self.session, ItemFilter(self._release, (ALL,)))

    @property
    def ranking(self) -> str:
        return self.results.ranking(self._rank_by)

    @cached_property
    def marks(self) -> dict[tuple[str, Mode, Task], str | None]:
        """By model, mode and task, over all the public items that the model answered."""
        return {
            (entry.model.name, entry.mode, task): entry.marks(
                task, self.results.items.of(ALL, task) & ~np.isnan(entry.answers)
            )
            for entry, task in product(self.results.entries, TASKS)
        }

    def choices(self, folder: str) -> Choices:
        is_balanced = any("+" in (row.balanced_sources or "") for row in self._rows(BALANCED))
        sources = [ALL, *[BALANCED] * is_balanced, *self.results.items.sources(private=False)]
        metrics = dict.fromkeys([self.ranking, *self.results.metrics])
        return Choices(folder, sources, list(metrics))

    def board(self, source: str, table: Table) -> Board:
        scope = ALL if source == BALANCED else source
        return Board(self.results, table.task, table.mode, scope, table.metric, source == BALANCED)

    def values(self, source: str, metric: str) -> dict[str, Any]:
        """What the macros of board.html read."""
        tables = []
        for (task, mode), group in groupby(self._rows(source), attrgetter("task", "mode")):
            board = list(group)
            if rows := [row for row in board if row.metric == metric]:
                unscored = {row.model for row in board} - {row.model for row in rows}
                tables.append(Table(task, mode, metric, rows, sorted(unscored)))
        headlines = [self._headline(source, table) for table in tables]
        # Each task's headline without examples, unless only the other ranks a model.
        leading = [
            max(own, key=lambda each: any(row.rank for row in each.table.models))
            for _, own in groupby(headlines, attrgetter("table.task"))
        ]
        modes = {each.table.mode for each in leading}
        # No item is of the source BALANCED, so that page has no such chart.
        gains = {task: by_evidence(self.results, source, task, metric) for task in TASKS}
        notice = self.results.ranking_notice(self._rank_by)
        return RANKING_RULES | {
            "source": source,
            "metric": metric,
            "tables": tables,
            "headlines": headlines,
            "by_evidence": {task: rows for task, rows in gains.items() if rows},
            "first_mode": modes.pop() if len(modes) == 1 else "",
            "fallback_notice": notice if metric == self.ranking else None,
        }

    def _headline(self, source: str, table: Table) -> Headline:
        complete = [row for row in table.models if row.coverage >= LEAST_COVERAGE]
        if not complete:
            return Headline(table, table.best_baseline or table.rows[0])
        if len(complete) == 1 or not complete[0].rank:
            return Headline(table, complete[0])
        top, second = complete[:2]
        board = self.board(source, table)
        scores = {entry.model.name: entry.top1[table.metric] for entry in board.entries}
        leads = scores[top.model] - scores[second.model]
        parts = [leads[part] for part in board.strata(board.groups()[0].items)]
        means = resampled_means(np.concatenate(parts), [len(part) for part in parts])
        low, _ = interval_of(means, top.items)
        return Headline(table, top, second, is_lead_clear=low is not None and low > 0)

    def _rows(self, source: str) -> list[Standing]:
        if source not in self._standings:
            scope = ALL if source == BALANCED else source
            self._standings[source] = standings(self.results, scope, None, source == BALANCED)
        return self._standings[source]


def front_files(pages: Pages, boards: Boards, as_of: date | None) -> Files:
    values = _page_values(boards, boards.choices(_LIVE_FOLDER), ALL, boards.ranking)
    shown = [each for each in values["headlines"] if values["first_mode"] in ("", each.table.mode)]
    example = _example(boards, shown[0]) if shown else None
    as_of = as_of or values["newest"]
    yield pages.render("index.html", "front.html", as_of=as_of, example=example, **values)


def live_files(pages: Pages, boards: Boards) -> Files:
    choices = boards.choices(_LIVE_FOLDER)
    for choice in choices:
        values = _page_values(boards, choices, *choice)
        yield pages.render(choices.link(*choice), "leaderboard.html", release=None, **values)


def release_files(pages: Pages, session: Session, release: Mapping[str, Any]) -> Files:
    name = release["release"]
    boards = Boards(session, name, pages.rank_by)
    choices = boards.choices(f"release-boards/{name}")
    bibtex = citation(release["created_at"], name, release["content_hash"])
    first = {f"releases/{name}.html": (ALL, boards.ranking)}
    for path, choice in (first | {choices.link(*each): each for each in choices}).items():
        values = _page_values(boards, choices, *choice)
        yield pages.render(path, "leaderboard.html", release=release, bibtex=bibtex, **values)


def _page_values(boards: Boards, choices: Choices, source: str, metric: str) -> dict[str, Any]:
    items = boards.results.items
    own = ~items.private if source in (ALL, BALANCED) else items.source == source
    days = items.day[own & ~np.isnat(items.day)]
    incidents = set(zip(items.source[own], items.incident_id[own], strict=True))
    sizes = Counter(sorted(name for name, _ in incidents))
    return boards.values(source, metric) | {
        "choices": choices,
        "incidents": len(incidents),
        "vendors": [name for name, _ in sizes.most_common()],
        "newest": days.max().item() if len(days) else None,
    }


def _example(boards: Boards, headline: Headline) -> dict[str, Any] | None:
    """The newest item that the leader and the best baseline answered, whatever they scored."""
    table, items = headline.table, boards.results.items
    others = sorted(table.rows, key=lambda row: not row.is_baseline)
    names = list(dict.fromkeys(row.model for row in [headline.top, *others]))[:2]
    board = boards.board(ALL, table)
    entries = {entry.model.name: entry for entry in board.entries}
    shown = [entries[name] for name in names]
    shared = np.flatnonzero(np.logical_and.reduce([board.scored(entry) for entry in shown]))
    if not len(shared):
        return None
    position = shared[np.argmax(items.day[shared].astype(np.int64))]
    [item] = boards.session.rows("site.example", item=items.item_id[position])
    answers = [
        {
            "model": entry.model,
            "marks": boards.marks[entry.model.name, entry.mode, table.task],
            "text": item["texts"][f"{entry.mode}/{entry.model.name}"],
            "score": entry.top1[table.metric][position],
        }
        for entry in shown
    ]
    return item | {"answers": answers}

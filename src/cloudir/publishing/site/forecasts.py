"""The pages of open and resolved forecasts, and the chain of their seals."""

from itertools import groupby
from operator import attrgetter

from cloudir.analysis.filters import ALL, Filters
from cloudir.analysis.leaderboard import standings
from cloudir.analysis.results import load_results
from cloudir.evaluation import seals
from cloudir.publishing.site.boards import BoardTable
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import page
from cloudir.records import FORECASTS
from cloudir.store.session import Session

_QUESTIONS_ON_A_PAGE = 15


def files(session: Session) -> Files:
    contents = session.values("forecasts.files")
    for number, content in enumerate(contents, start=1):
        yield f"{seals.FOLDER}/{seals.file_name(number)}", content
    yield f"{seals.FOLDER}/{seals.NEWEST}", seals.newest_hash(contents) + "\n"

    results = load_results(session, Filters(release=FORECASTS))
    metric = results.main_metric
    rows = [row for row in standings(results, ALL) if row.metric == metric]
    boards = [
        BoardTable(task, "zero-shot", ALL, metric, list(own))
        for task, own in groupby(rows, attrgetter("task"))
    ]
    questions = session.rows("forecasts.published")
    lists = {
        "resolved": [each for each in questions if each["reference"]],
        "open": [each for each in questions if not each["reference"]],
    }
    shared = {"metric": metric, "counts": {state: len(each) for state, each in lists.items()}}
    yield page(
        "forecasts.html",
        "forecasts.html",
        boards=boards,
        examples=lists["resolved"][:1] + lists["open"][:1],
        newest_hash=seals.newest_hash(contents),
        **shared,
    )
    for state, listed in lists.items():
        starts = range(0, len(listed), _QUESTIONS_ON_A_PAGE)
        for number, start in enumerate(starts, start=1):
            yield page(
                f"forecasts/{state}-{number}.html",
                "forecast_list.html",
                state=state,
                questions=listed[start : start + _QUESTIONS_ON_A_PAGE],
                number=number,
                last=len(starts),
                **shared,
            )

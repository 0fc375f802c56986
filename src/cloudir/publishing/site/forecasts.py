"""The pages of open and resolved forecasts, and the chain of their seals."""

from cloudir.evaluation import seals
from cloudir.publishing.site.boards import Boards
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages
from cloudir.records import ALL, FORECASTS
from cloudir.store.session import Session

_QUESTIONS_ON_A_PAGE = 10


def files(pages: Pages, session: Session) -> Files:
    contents = session.values("forecasts.files")
    paths = [f"{seals.FOLDER}/{seals.file_name(number + 1)}" for number in range(len(contents))]
    newest_file, newest_hash = f"{seals.FOLDER}/{seals.NEWEST}", seals.newest_hash(contents)
    yield from zip(paths, contents, strict=True)
    yield newest_file, newest_hash + "\n"
    chain = {"seal_files": paths, "newest_file": newest_file, "newest_hash": newest_hash}
    yield pages.render("forecasts/seals.html", "seals.html", **chain)

    boards = Boards(session, FORECASTS, pages.rank_by)
    metric = boards.ranking
    questions = session.rows("forecasts.published")
    lists = {
        "resolved": [each for each in questions if each["reference"]],
        "open": [each for each in questions if not each["reference"]],
    }
    values = boards.values(ALL, metric)
    yield pages.render("forecasts.html", "forecasts.html", lists=lists, seal_files=paths, **values)
    for state, listed in lists.items():
        starts = range(0, len(listed), _QUESTIONS_ON_A_PAGE)
        for number, start in enumerate(starts, start=1):
            yield pages.render(
                f"forecasts/{state}-{number}.html",
                "forecast_list.html",
                metric=metric,
                state=state,
                questions=listed[start : start + _QUESTIONS_ON_A_PAGE],
                number=number,
                last=len(starts),
            )

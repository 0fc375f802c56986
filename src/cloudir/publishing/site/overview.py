"""The pages on the dataset, the method, recent changes and releases."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from cloudir.publishing.changes import recent_publications
from cloudir.publishing.site.boards import RANKING_RULES
from cloudir.publishing.site.charts import Series, year_of
from cloudir.publishing.site.folder import Files
from cloudir.publishing.site.pages import Pages
from cloudir.publishing.site.wording import label
from cloudir.records import TASKS
from cloudir.scoring.metrics import in_order_shown
from cloudir.store.live import Store
from cloudir.store.session import Session

_PUBLICATIONS_SHOWN = 7


def dataset_files(pages: Pages, session: Session, stages: Sequence[Mapping[str, Any]]) -> Files:
    funnel: dict[str, Counter[str]] = defaultdict(Counter)
    for row in stages:
        funnel[row["source"]][row["stage"]] = row["incidents"]
    composition = session.rows("site.composition")
    yield pages.render(
        "dataset.html",
        "dataset.html",
        composition=composition,
        growth=_growth(session.rows("site.growth")),
        funnel=funnel,
        stopped=sum(funnel.values(), Counter()),
    )
    yield pages.render(
        "method.html",
        "method.html",
        composition=composition,
        metrics=in_order_shown(pages.rank_by),
        **RANKING_RULES,
    )


def history_files(pages: Pages, store: Store, session: Session) -> Files:
    publications = recent_publications(store, _PUBLICATIONS_SHOWN)
    coming = 1 + max((each["number"] for each in publications), default=0)
    latest = session.rows("changes.releases", night=coming)
    yield pages.render("changes.html", "changes.html", publications=publications, latest=latest)
    yield pages.render("releases.html", "releases.html", releases=session.rows("releases.list"))


def _growth(months: Sequence[Mapping[str, Any]]) -> list[Series]:
    years = [year_of(row["month"]) for row in months]
    totals = {task: accumulate([row[task] for row in months]) for task in TASKS if months}
    return [Series(label(task), dict(zip(years, own, strict=True))) for task, own in totals.items()]

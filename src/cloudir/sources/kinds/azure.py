"""Azure's status history: pages of ten reviews, from the route that its own page calls."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from urllib.parse import urljoin

from bs4 import Tag

from cloudir.records import Incident
from cloudir.sources.kind import Listing
from cloudir.sources.report import Post, compose
from cloudir.sources.text import element_text, one_line, soup_of
from cloudir.sources.web import Document, Web

_QUERY = "serviceSlug=all&regionSlug=all&startDate=all&shdrefreshflag=true"
_REVIEWS_PER_PAGE = 10


def listings(web: Web, site: str, since: date | None) -> Iterator[Listing]:
    route = f"{site}/statushistoryapi/?{_QUERY}&page="
    [total] = soup_of(web.get(f"{route}1").body).select(".wa-historyResult-count")
    for page, _ in enumerate(range(0, int(str(total["value"])), _REVIEWS_PER_PAGE), start=1):
        yield Listing(f"{route}{page}", None)


def fetch(web: Web, url: str) -> Document:
    return web.get(url)


def parse(document: Document) -> list[Incident]:
    history = urljoin(document.url, "../status/history/")
    # Line breaks in the markup only wrap it.
    reviews = soup_of(one_line(document.body)).select(".incident-history-item")
    return [_incident(review, history) for review in reviews]


def _incident(review: Tag, history: str) -> Incident:
    def text(selector: str) -> str:
        return one_line(review.select(selector)[0].text)

    tracking_id = text(".incident-history-tracking-id").rpartition(" ")[2]
    day = datetime.strptime(text(".hide-text"), "%m/%d/%Y").replace(tzinfo=UTC)
    title = text(".incident-history-title")
    body = element_text(review.select(".incident-history-collapse")[0])
    report, updates = compose(title, [Post(day, "review", body)])
    return Incident(
        incident_id=tracking_id,
        title=title,
        url=f"{history}?trackingId={tracking_id}",
        severity=None,
        status="resolved",
        started_at=day,
        ended_at=None,
        report=report,
        updates=updates,
        has_final_report=not re.search(r"(?i)preliminary (post incident|PIR|root cause)", report),
    )

"""Azure's status history: ten reviews a page, by the route that its page calls, or a browser."""

import re
from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import quote

from cloudir.records import Incident
from cloudir.sources.browser import Browser
from cloudir.sources.failures import MissingError
from cloudir.sources.kind import Document, Link, Route
from cloudir.sources.markup import Element, first, parse_html
from cloudir.sources.report import UpdateText, compose
from cloudir.sources.text import element_text, one_line
from cloudir.sources.time_windows import window_in

_QUERY = "serviceSlug=all&regionSlug=all&startDate=all&shdrefreshflag=true"
_PAGE = "/status/history/?page="
_REVIEWS_PER_PAGE = 10
_COUNT = "wa-historyResult-count"
# A final review may speak of the preliminary one, so only these wordings count.
_PRELIMINARY = re.compile(
    r"\A.*(preliminary|\bmitigated\b)|^## preliminary|this is (our|a|the) .?preliminary"
    r"|will (publish|follow up with) a .?(preliminary|final)",
    re.IGNORECASE | re.MULTILINE,
)


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}{_PAGE}1", "both", every_crawl=True)]


def routes(url: str) -> list[Route]:
    site, _, number = url.rpartition(_PAGE)
    return [
        Route(f"{site}/statushistoryapi/?{_QUERY}&page={number}"),
        Route(f"{site}/status/history/", partial(_turn_to, int(number))),
    ]


def links(document: Document) -> list[Link]:
    site, _, number = document.url.rpartition(_PAGE)
    page = parse_html(document.body)
    total = int(first(page, _COUNT).get("value"))
    days = [_day(review).date() for review in page.find_class("incident-history-item")]
    if not days and (number == "1" or total > (int(number) - 1) * _REVIEWS_PER_PAGE):
        raise ValueError("it holds no review")
    if total <= int(number) * _REVIEWS_PER_PAGE:
        return []
    return [Link(f"{site}{_PAGE}{int(number) + 1}", "both", day=min(days), every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    site, _, _ = document.url.rpartition(_PAGE)
    # Line breaks in the markup only wrap it.
    reviews = parse_html(one_line(document.body)).find_class("incident-history-item")
    return [_incident(review, site) for review in reviews]


def _turn_to(number: int, browser: Browser) -> None:
    def current() -> int:
        return int(browser.attribute(".wa-pagination [aria-current]", "data-page") or 1)

    if current() > number:
        browser.reload()
    if browser.attribute("#wa-dropdown-date", "value") != "all":
        browser.click("#wa-dropdown-date option[value=all]", replacing=f".{_COUNT}")
    for step in range(current() + 1, number + 1):
        link = f".wa-pagination a[data-page='{step}']:not(.disabled)"
        if browser.attribute(link, "data-page") is None:
            raise MissingError(f"The history has no page {step}")
        browser.click(link, replacing=f".{_COUNT}")


def _day(review: Element) -> datetime:
    written = one_line(first(review, "hide-text").text_content())
    return datetime.strptime(written, "%m/%d/%Y").replace(tzinfo=UTC)


def _incident(review: Element, site: str) -> Incident:
    def text(class_name: str) -> str:
        return one_line(first(review, class_name).text_content())

    tracking_id = text("incident-history-tracking-id").rpartition(" ")[2]
    day, title = _day(review), text("incident-history-title")
    body = element_text(first(review, "incident-history-collapse"))
    report, updates = compose(title, [UpdateText(day, "review", body)])
    started, ended = window_in(f"{title}\n{body}", day) or (day, None)
    return Incident(
        incident_id=tracking_id,
        title=title,
        url=f"{site}/status/history/?trackingId={quote(tracking_id, safe='')}",
        severity=None,
        status="resolved",
        started_at=started,
        ended_at=ended,
        report=report,
        updates=updates,
        has_final_report=not _PRELIMINARY.search(report),
    )

"""Azure's status history: ten reviews a page, from the endpoint behind it or else in a browser."""

import re
from datetime import UTC, date, datetime
from functools import partial
from urllib.parse import quote

from bs4 import Tag

from cloudir.records import Incident
from cloudir.sources.browser import Browser
from cloudir.sources.errors import MissingError
from cloudir.sources.html_text import element_text, one_line, parse_html, require
from cloudir.sources.kind import Document, Link, Route, read_each
from cloudir.sources.report import UpdateText, compose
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
        Route(f"{site}/status/history/", partial(_go_to_page, int(number))),
    ]


def links(document: Document) -> list[Link]:
    site, _, number = document.url.rpartition(_PAGE)
    page = parse_html(document.body)
    total = int(str(require(page, _COUNT)["value"]))
    days = read_each(document, page.find_all(class_="incident-history-item"), _day)
    if not days and (number == "1" or total > (int(number) - 1) * _REVIEWS_PER_PAGE):
        raise ValueError("it holds no review")
    if total <= int(number) * _REVIEWS_PER_PAGE:
        return []
    return [Link(f"{site}{_PAGE}{int(number) + 1}", "both", day=min(days).date(), every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    site, _, _ = document.url.rpartition(_PAGE)
    # Line breaks in this HTML are not the text's.
    reviews = parse_html(one_line(document.body)).find_all(class_="incident-history-item")
    return read_each(document, reviews, lambda review: _incident(review, site))


def _go_to_page(number: int, browser: Browser) -> None:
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


def _text(review: Tag, class_name: str) -> str:
    return one_line(require(review, class_name).get_text())


def _day(review: Tag) -> datetime:
    return datetime.strptime(_text(review, "hide-text"), "%m/%d/%Y").replace(tzinfo=UTC)


def _incident(review: Tag, site: str) -> Incident:
    tracking_id = _text(review, "incident-history-tracking-id").rpartition(" ")[2]
    day, title = _day(review), _text(review, "incident-history-title")
    body = element_text(require(review, "incident-history-collapse"))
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

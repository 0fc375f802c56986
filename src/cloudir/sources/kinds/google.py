"""Google's dashboards. The feed holds only a year, so incidents are read from their pages."""

import json
import re
from datetime import date, datetime, tzinfo
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from bs4 import Tag
from dateutil.parser import parse as parse_time

from cloudir.records import Incident, content_hash
from cloudir.sources.html_text import element_text, markdown_text, one_line, parse_html, require
from cloudir.sources.kind import Document, Link, quarter, read_each
from cloudir.sources.report import UpdateText, compose, settle_window, to_minute
from cloudir.sources.time_windows import ZONES

_SEVERITIES = ("outage", "disruption", "information")
_FINAL_REPORT = re.compile(r"^(## )?(full |final )?incident report( \(.*\))?$", re.I | re.MULTILINE)
_LONGEST_TITLE = 250
_PRODUCT = re.compile(r"products/[\w-]+/history")
_INCIDENT = re.compile(r"incidents/[\w-]+")


def entries(site: str, today: date) -> list[Link]:
    """The feed has all that is new; the products' histories are for what it no longer holds."""
    return [
        Link(f"{site}/incidents.json", "links", every_crawl=True),
        Link(f"{site}/summary", "links", quarter(today)),
    ]


def links(document: Document) -> list[Link]:
    site, _, name = document.url.rpartition("/")
    if name == "incidents.json":
        return _feed_links(site, document)
    if name == "history":
        return _history_links(site.rpartition("/products/")[0], document)
    page = parse_html(document.body)
    products = _PRODUCT.findall(_hrefs(page))
    if not products:
        require(page, "active-products-category")  # raises if the page was redesigned
    this_quarter = quarter(document.site_date.date())
    return [Link(f"{site}/{product}", "links", this_quarter) for product in products]


def _feed_links(site: str, document: Document) -> list[Link]:
    def link(entry: dict[str, str]) -> Link:
        url = f"{site}/incidents/{quote(entry['id'], safe='')}"
        day = date.fromisoformat(entry["end"][:10]) if entry.get("end") else None
        return Link(url, "incidents", content_hash(entry), day)

    if not document.body.lstrip().startswith("["):
        raise ValueError("it is not a JSON list")
    return read_each(document, json.loads(document.body), link)


def _history_links(site: str, document: Document) -> list[Link]:
    def link(row: Tag) -> Link:
        # Each build of the site gives its classes another prefix.
        cell = row.find(class_=re.compile("__date"))
        day = parse_time(cell.text).date() if cell and cell.text else None
        return Link(f"{site}/{_INCIDENT.findall(_hrefs(row))[0]}", "incidents", day=day)

    if not (rows := parse_html(document.body, only="tr").find_all("tr")):
        raise ValueError("it has no table of incidents")
    return read_each(document, (row for row in rows if _INCIDENT.search(_hrefs(row))), link)


def _hrefs(element: Tag) -> str:
    return " ".join(str(link["href"]) for link in element.find_all("a", href=True))


def parse(document: Document) -> list[Incident]:
    page = parse_html(document.body)
    header = one_line(require(page, "incident-header").get_text())
    table = require(page, "status-updates")  # an update in it may hold tables of its own
    rows = table.select(":scope > tr:has(> td), :scope > tbody > tr:has(> td)")
    start, end = require(page, "start-time"), page.find(class_="end-time")
    zone = _zone((start.parent or page).get_text())
    updates = [_update(row, zone) for row in reversed(rows)]
    title = _title(page, updates) or header
    report, spans = compose(title, updates)
    started, ended = _time(start, zone), _time(end, zone) if end else None
    if end and ended and ended <= started:
        ended = _time(end, zone, fold=1)  # the hour that comes twice when clocks go back
    started_at, ended_at = settle_window(started, ended, updates)
    statuses = {update.status for update in updates}
    incident = Incident(
        incident_id=unquote(document.url.rpartition("/")[2]),
        title=title,
        url=document.url,
        severity=next((word for word in _SEVERITIES if word in statuses), None),
        status="resolved" if end else "open",
        started_at=started_at,
        ended_at=ended_at,
        report=report,
        updates=spans,
        components=tuple(header.removeprefix("Incident affecting ").split(", ")),
        is_open=not end,
        has_final_report=bool(_FINAL_REPORT.search(report)),
    )
    return [incident]


def _title(page: Tag, updates: list[UpdateText]) -> str:
    """Workspace's pages have no description, but their first update opens with a summary line."""
    if description := page.find(class_="incident-description"):
        return _first_line(markdown_text(description.get_text()))
    summary = _first_line(updates[0].text) if updates else ""
    return summary if len(summary) <= _LONGEST_TITLE else ""


def _first_line(text: str) -> str:
    return next((line for line in text.splitlines() if not line.startswith("## ")), "")


def _zone(sentence: str) -> tzinfo:
    named = re.search(r"times are (?:in )?([\w/ ]+)", one_line(sentence))
    if not named:
        raise ValueError("it does not name its time zone")
    name = named[1].strip().replace("Coordinated Universal Time", "UTC")
    return ZONES.get(name) or ZoneInfo(name)


def _update(row: Tag, zone: tzinfo) -> UpdateText:
    icon, day, clock, text = row.find_all("td", recursive=False)
    labelled = icon.find(True, {"aria-label": True}) or icon
    status = str(labelled.get("aria-label", "")).lower().removesuffix(" status") or "update"
    posted_at = parse_time(f"{day.text} {clock.text}", tzinfos=ZONES)
    return UpdateText(
        posted_at.replace(tzinfo=posted_at.tzinfo or zone), status, element_text(text)
    )


def _time(tag: Tag, zone: tzinfo, fold: int = 0) -> datetime:
    written = datetime.fromisoformat(tag.get_text().strip())
    return to_minute(written.replace(tzinfo=zone, fold=fold))

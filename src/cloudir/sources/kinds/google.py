"""Google's dashboards. The feed holds only a year, so incidents are read from their pages."""

import json
import re
from datetime import date, datetime, tzinfo
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from dateutil.parser import parse as parse_time

from cloudir.records import Incident, content_hash
from cloudir.sources.kind import Document, Link, Route, quarter
from cloudir.sources.markup import Element, first, parse_html
from cloudir.sources.report import UpdateText, compose, settle_window, to_minute
from cloudir.sources.text import element_text, markdown_text, one_line
from cloudir.sources.time_windows import ZONES

_SEVERITIES = ("outage", "disruption", "information")
_FINAL_REPORT = re.compile(r"^(## )?(full |final )?incident report( \(.*\))?$", re.I | re.MULTILINE)
_DESCRIPTION = "incident-description"
_LONGEST_TITLE = 250
_PRODUCT = re.compile(r"products/[\w-]+/history")
_INCIDENT = re.compile(r"incidents/[\w-]+")


def entries(site: str, today: date) -> list[Link]:
    """The feed has all that is new; the products' histories are for what it no longer holds."""
    return [
        Link(f"{site}/incidents.json", "links", every_crawl=True),
        Link(f"{site}/summary", "links", quarter(today)),
    ]


def routes(url: str) -> list[Route]:
    return [Route(url)]


def links(document: Document) -> list[Link]:
    site, _, name = document.url.rpartition("/")
    if name == "incidents.json":
        return _feed_links(site, document.body)
    page = parse_html(document.body)
    if name == "history":
        return _history_links(site.rpartition("/products/")[0], page)
    products = _PRODUCT.findall(" ".join(page.xpath("//a/@href")))
    if not products:
        first(page, "active-products-category")  # or the page was redesigned
    this_quarter = quarter(document.site_date.date())
    return [Link(f"{site}/{product}", "links", this_quarter) for product in products]


def _feed_links(site: str, body: str) -> list[Link]:
    if not body.lstrip().startswith("["):
        raise ValueError("it is not a JSON list")
    return [
        Link(
            f"{site}/incidents/{quote(entry['id'], safe='')}",
            "incidents",
            content_hash(entry),
            date.fromisoformat(entry["end"][:10]) if entry.get("end") else None,
        )
        for entry in json.loads(body)
    ]


def _history_links(site: str, page: Element) -> list[Link]:
    if not (rows := page.xpath("//tr")):
        raise ValueError("it has no table of incidents")
    found = []
    for row in rows:
        if path := _INCIDENT.search(" ".join(row.xpath(".//a/@href"))):
            # Each build of the site gives its classes another prefix.
            written = row.xpath("string(.//*[contains(@class, '__date')])")
            day = parse_time(written).date() if written else None
            found.append(Link(f"{site}/{path[0]}", "incidents", day=day))
    return found


def parse(document: Document) -> list[Incident]:
    page = parse_html(document.body)
    header = one_line(first(page, "incident-header").text_content())
    # An update may hold tables of its own.
    rows = first(page, "status-updates").xpath("tr[td] | tbody/tr[td]")
    start, end = first(page, "start-time"), page.find_class("end-time")
    zone = _zone(start.getparent().text_content())
    posts = [_post(row, zone) for row in reversed(rows)]
    descriptions = [markdown_text(tag.text_content()) for tag in page.find_class(_DESCRIPTION)]
    title = _title(descriptions, posts) or header
    report, updates = compose(title, posts)
    started, ended = _time(start, zone), _time(end[0], zone) if end else None
    if ended and ended <= started:
        ended = _time(end[0], zone, fold=1)  # the hour that comes twice when clocks go back
    window = settle_window(started, ended, posts)
    statuses = {post.status for post in posts}
    incident = Incident(
        incident_id=unquote(document.url.rpartition("/")[2]),
        title=title,
        url=document.url,
        severity=next((word for word in _SEVERITIES if word in statuses), None),
        status="resolved" if end else "open",
        started_at=window[0],
        ended_at=window[1],
        report=report,
        updates=updates,
        components=tuple(header.removeprefix("Incident affecting ").split(", ")),
        is_open=not end,
        has_final_report=bool(_FINAL_REPORT.search(report)),
    )
    return [incident]


def _title(descriptions: list[str], updates: list[UpdateText]) -> str:
    """Workspace's pages have no description, but their first update opens with a summary line."""
    if descriptions:
        return _first_line(descriptions[0])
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


def _post(row: Element, zone: tzinfo) -> UpdateText:
    icon, day, clock, text = row.findall("td")
    status = icon.xpath("string(.//@aria-label)").lower().removesuffix(" status") or "update"
    posted_at = parse_time(f"{day.text_content()} {clock.text_content()}", tzinfos=ZONES)
    return UpdateText(
        posted_at.replace(tzinfo=posted_at.tzinfo or zone), status, element_text(text)
    )


def _time(tag: Element, zone: tzinfo, fold: int = 0) -> datetime:
    written = datetime.fromisoformat(tag.text_content().strip())
    return to_minute(written.replace(tzinfo=zone, fold=fold))

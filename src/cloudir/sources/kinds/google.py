"""Google's dashboards. The feed holds only a year, so incidents are read from their pages."""

import json
import re
from collections.abc import Iterator
from datetime import date, datetime, tzinfo
from urllib.parse import urljoin
from zoneinfo import ZoneInfo

from bs4 import Tag
from dateutil.parser import parse as parse_time

from cloudir.records import Incident, content_hash
from cloudir.sources.kind import Listing
from cloudir.sources.report import Post, compose, to_minute
from cloudir.sources.text import element_text, markdown_text, one_line, soup_of
from cloudir.sources.web import Document, Web

_OFFSETS = {"PST": -8 * 3600, "PDT": -7 * 3600}
# An update may hold tables of its own.
_UPDATE_ROWS = ".status-updates > tr:has(td), .status-updates > tbody > tr:has(td)"
_SEVERITIES = ("outage", "disruption", "information")
_FINAL_REPORT = re.compile(r"^(## )?(full )?incident report$", re.IGNORECASE | re.MULTILINE)


def listings(web: Web, site: str, since: date | None) -> Iterator[Listing]:
    for entry in json.loads(web.get(f"{site}/incidents.json").body):
        if not since or date.fromisoformat(entry["begin"][:10]) >= since:
            yield Listing(f"{site}/incidents/{entry['id']}", content_hash(entry))
    summary = soup_of(web.get(f"{site}/summary").body)
    for link in summary.select("a[href$='/history']"):
        history = web.get(urljoin(f"{site}/", str(link["href"])))
        for row in soup_of(history.body).select("tr:has(a[href*='incidents/'])"):
            day = parse_time(row.select("[class$='__date']")[0].text).date()
            if not since or day >= since:
                incident_id = str(row.select("a")[0]["href"]).rpartition("/")[2]
                yield Listing(f"{site}/incidents/{incident_id}", "archived")


def fetch(web: Web, url: str) -> Document:
    return web.get(url)


def parse(document: Document) -> list[Incident]:
    page = soup_of(document.body)
    [header], [description] = page.select(".incident-header"), page.select(".incident-description")
    [start], end = page.select(".start-time"), page.select_one(".end-time")
    zone = ZoneInfo("America/Los_Angeles" if "US/Pacific" in str(start.parent) else "UTC")
    posts = [_post(row) for row in reversed(page.select(_UPDATE_ROWS))]
    title = _title(description.text) or one_line(header.text)
    report, updates = compose(title, posts)
    statuses = {post.status for post in posts}
    incident = Incident(
        incident_id=document.url.rpartition("/")[2],
        title=title,
        url=document.url,
        severity=next((word for word in _SEVERITIES if word in statuses), None),
        status="resolved" if end else "open",
        started_at=_time(start, zone),
        ended_at=_time(end, zone) if end else None,
        report=report,
        updates=updates,
        components=tuple(one_line(header.text).removeprefix("Incident affecting ").split(", ")),
        is_open=not end,
        has_final_report=bool(_FINAL_REPORT.search(report)),
    )
    return [incident]


def _title(description: str) -> str:
    """Workspace describes an incident with a whole update, which opens with its title."""
    lines = markdown_text(description).splitlines()
    return next((line for line in lines if not line.startswith("## ")), "")


def _post(row: Tag) -> Post:
    icon, day, clock, text = row.find_all("td", recursive=False)
    status = str(icon.select("[aria-label]")[0]["aria-label"]).lower().removesuffix(" status")
    posted_at = parse_time(f"{day.text} {clock.text}", tzinfos=_OFFSETS)
    return Post(posted_at, status, element_text(text))


def _time(tag: Tag, zone: tzinfo) -> datetime:
    return to_minute(datetime.fromisoformat(tag.text.strip()).replace(tzinfo=zone))

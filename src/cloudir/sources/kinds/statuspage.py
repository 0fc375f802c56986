"""Atlassian Statuspage: the history's listing, then each incident. robots.txt forbids /api/."""

import calendar
import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote, unquote

from bs4 import Tag
from dateutil.parser import parse as parse_time

from cloudir.records import Incident, content_hash
from cloudir.sources.html_text import (
    element_text,
    markdown_text,
    one_line,
    parse_html,
    require,
    typed_text,
)
from cloudir.sources.kind import Document, Link, Route, quarter, read_each
from cloudir.sources.report import (
    CLOSED_STATUSES,
    MAINTENANCE_STATUSES,
    UpdateText,
    compose,
    settle_window,
    to_minute,
)

_ENDINGS = ("resolved", "completed")
# The newest two pages hold five months or more. Older ones only shift as months pass.
_NIGHTLY_PAGES = 2
_ENDED = "ended"
_TIMELINE_STAMP = re.compile(r"^- (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) -", re.MULTILINE)


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}/history?page=1", "links", every_crawl=True)]


def routes(url: str) -> list[Route]:
    path, mark, query = url.partition("?")
    return [Route(f"{path}.json{mark}{query}"), Route(url)]


def links(document: Document) -> list[Link]:
    site, _, number = document.url.rpartition("/history?page=")
    history = _history(document.body)
    listed = [(month, entry) for month in history["months"] for entry in month["incidents"]]
    found = read_each(document, listed, lambda each: _incident_link(site, *each))
    start = date.fromisoformat(history["start_time"][:10])
    created = date.fromisoformat(history["page_status"]["page"]["created_at"][:10])
    # The history goes on past an empty quarter. It ends at the first empty one from before the
    # site was created, or when a page starts on the same day as the one before it.
    if (start > created or found) and str(start) != document.note:
        older = int(number) + 1
        url, day = f"{site}/history?page={older}", start - timedelta(days=1)
        found.append(Link(url, "links", quarter(start), day, older <= _NIGHTLY_PAGES, str(start)))
    return found


def parse(document: Document) -> list[Incident]:
    return [_from_json(document) if _is_json(document.body) else _from_page(document)]


def _is_json(body: str) -> bool:
    return body.lstrip().startswith("{")


def _history(body: str) -> Any:
    if _is_json(body):
        return json.loads(body)
    if history := parse_html(body).select_one("[data-react-class=HistoryIndex]"):
        return json.loads(str(history["data-react-props"]))
    raise ValueError("it holds no history")


def _incident_link(site: str, month: dict[str, Any], entry: dict[str, Any]) -> Link:
    """An incident is filed under the month of its end, which is the last day in its timestamp."""
    stamp = entry.get("timestamp") or ""
    first = parse_time(f"1 {month['name']} {month['year']}").date()
    _, last = calendar.monthrange(first.year, first.month)
    has_ended = " - " in stamp
    days = re.findall(r"data-var=.date.>(\d+)", stamp) if has_ended else []
    day = first.replace(day=min(int(days[-1]), last) if days else last)
    url = f"{site}/incidents/{quote(entry['code'], safe='')}"
    return Link(url, "incidents", content_hash(entry), day, note=_ENDED if has_ended else "")


def _from_json(document: Document) -> Incident:
    detail = json.loads(document.body)
    updates = [
        _json_update(entry.get("display_at") or entry["created_at"], entry["status"], entry["body"])
        for entry in reversed(detail["incident_updates"])
    ]
    if postmortem := detail.get("postmortem_body"):
        published = detail.get("postmortem_published_at") or detail["updated_at"]
        updates = [update for update in updates if update.status != "postmortem"]
        updates.append(_json_update(published, "postmortem", postmortem))
    impact = "maintenance" if detail.get("scheduled_for") else detail.get("impact")
    components = [one_line(component["name"]) for component in detail.get("components") or ()]
    return _incident(document, detail["name"] or "", impact, detail["status"], updates, components)


def _json_update(stamp: str, status: str, body: str | None) -> UpdateText:
    text = _body_text(status, body or "")
    return UpdateText(datetime.fromisoformat(stamp), one_line(status), text)


def _body_text(status: str, body: str) -> str:
    return markdown_text(body) if status == "postmortem" else typed_text(body)


def _from_page(document: Document) -> Incident:
    page = parse_html(document.body)
    name = require(page, "incident-name")
    impact = next((word[7:] for word in name["class"] if word.startswith("impact-")), None)
    require(page, "update-row")  # raises if the page was redesigned
    updates, status = [], "investigating"
    for row in reversed(page.find_all(class_="update-row")):
        heading = one_line(require(row, "update-title").get_text()).lower().replace(" ", "_")
        status = status if heading == "update" else heading  # as the JSON has it
        updates.append(_page_update(row, status))
    if document.note == _ENDED and status not in CLOSED_STATUSES:
        status = "resolved"
    lines = page.find_all(class_="components-affected")
    components = [component for line in lines for component in _components(line)]
    return _incident(document, name.get_text(), impact, status, updates, components)


def _page_update(row: Tag, status: str) -> UpdateText:
    body = require(row, "update-body")
    milliseconds = int(str(row.select("[data-datetime-unix]")[0]["data-datetime-unix"]))
    if typed := body.find(class_="whitespace-pre-wrap"):
        for line_break in typed.find_all("br"):
            line_break.replace_with("\n")
        text = _body_text(status, typed.get_text())
    else:
        text = element_text(body)
    return UpdateText(datetime.fromtimestamp(milliseconds / 1000, UTC), status, text)


def _components(line: Tag) -> list[str]:
    """From "This incident affected: API, Web (Search, Login), and Billing."."""
    names = one_line(line.get_text()).partition(": ")[2].removesuffix(".")
    return [name for name in re.split(r"(?:,? and |, )(?![^(]*\))", names) if name]


def _split_timeline(update: UpdateText) -> Iterator[UpdateText]:
    """An incident brought over from an older site holds its timeline as one list, in UTC."""
    if not _TIMELINE_STAMP.match(update.text):
        yield update
        return
    _, *parts = _TIMELINE_STAMP.split(update.text)
    timeline = sorted(zip(parts[::2], parts[1::2], strict=True), key=lambda part: part[0])
    for number, (stamp, text) in enumerate(timeline, start=1):
        status = update.status if number == len(timeline) else "update"
        yield UpdateText(datetime.fromisoformat(f"{stamp}Z"), status, text.strip())


def _incident(
    document: Document,
    name: str,
    impact: str | None,
    status: str,
    updates: list[UpdateText],
    components: list[str],
) -> Incident:
    """Times come from the updates, so that the JSON and the HTML page give the same ones."""
    title, is_open = one_line(name), status not in CLOSED_STATUSES
    updates = [part for update in updates for part in _split_timeline(update)]
    report, spans = compose(title, updates)
    live = [update for update in updates if update.status != "postmortem"] or updates
    endings = [] if is_open else [update for update in live if update.status in _ENDINGS] or live
    started, ended = settle_window(
        min((to_minute(update.posted_at) for update in live), default=None),
        max((to_minute(update.posted_at) for update in endings), default=None),
        updates,
    )
    return Incident(
        incident_id=unquote(document.url.rpartition("/")[2]),
        title=title,
        url=document.url,
        severity=one_line(impact) if impact else None,
        status=one_line(status),
        started_at=started,
        ended_at=ended,
        report=report,
        updates=spans,
        components=tuple(components),
        is_open=is_open,
        is_maintenance=impact == "maintenance" or status in MAINTENANCE_STATUSES,
        has_final_report=any(update.status == "postmortem" for update in updates),
    )

"""Atlassian Statuspage: the history's listing, then each incident. robots.txt forbids /api/."""

import calendar
import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote, unquote

from cloudir.records import Incident, content_hash
from cloudir.sources.kind import Document, Link, Route, quarter
from cloudir.sources.markup import Element, first, parse_html
from cloudir.sources.report import UpdateText, compose, settle_window, to_minute
from cloudir.sources.text import element_text, markdown_text, one_line, typed_text

_ENDINGS = ("resolved", "completed")
_MAINTENANCE = ("scheduled", "in_progress", "verifying", "completed")
_MONTHS = "january february march april may june july august september october november december"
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
    found = [
        _incident_link(site, month, entry)
        for month in history["months"]
        for entry in month["incidents"]
    ]
    start = date.fromisoformat(history["start_time"][:10])
    created = date.fromisoformat(history["page_status"]["page"]["created_at"][:10])
    # A quiet quarter is not the end. The page's creation is, unless older incidents were filled
    # in; and so is a window that repeats.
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
    for props in parse_html(body).xpath("//*[@data-react-class='HistoryIndex']/@data-react-props"):
        return json.loads(props)
    raise ValueError("it holds no history")


def _incident_link(site: str, month: dict[str, Any], entry: dict[str, Any]) -> Link:
    """An incident is filed under the month of its end, which is the last day in its timestamp."""
    stamp, year = entry.get("timestamp") or "", int(month["year"])
    number = _MONTHS.split().index(month["name"].lower()) + 1
    _, last = calendar.monthrange(year, number)
    has_ended = " - " in stamp
    days = re.findall(r"data-var=.date.>(\d+)", stamp) if has_ended else []
    day = date(year, number, min(int(days[-1]), last) if days else last)
    url = f"{site}/incidents/{quote(entry['code'], safe='')}"
    return Link(url, "incidents", content_hash(entry), day, note=_ENDED if has_ended else "")


def _from_json(document: Document) -> Incident:
    detail = json.loads(document.body)
    posts = [
        _post(update.get("display_at") or update["created_at"], update["status"], update["body"])
        for update in reversed(detail["incident_updates"])
    ]
    if review := detail.get("postmortem_body"):
        published = detail.get("postmortem_published_at") or detail["updated_at"]
        posts = [post for post in posts if post.status != "postmortem"]
        posts.append(_post(published, "postmortem", review))
    impact = "maintenance" if detail.get("scheduled_for") else detail.get("impact")
    components = [one_line(component["name"]) for component in detail.get("components") or ()]
    return _incident(document, detail["name"] or "", impact, detail["status"], posts, components)


def _post(stamp: str, status: str, body: str | None) -> UpdateText:
    return UpdateText(
        datetime.fromisoformat(stamp), one_line(status), _body_text(status, body or "")
    )


def _body_text(status: str, body: str) -> str:
    return markdown_text(body) if status == "postmortem" else typed_text(body)


def _from_page(document: Document) -> Incident:
    page = parse_html(document.body)
    name = first(page, "incident-name")
    impact = next((word[7:] for word in name.classes if word.startswith("impact-")), None)
    first(page, "update-row")  # or the page was redesigned
    posts, status = [], "investigating"
    for row in reversed(page.find_class("update-row")):
        heading = one_line(first(row, "update-title").text_content()).lower().replace(" ", "_")
        status = status if heading == "update" else heading  # as the JSON has it
        posts.append(_row_post(row, status))
    if document.note == _ENDED and status not in (*_ENDINGS, "postmortem"):
        status = "resolved"
    components = [
        name for line in page.find_class("components-affected") for name in _components(line)
    ]
    return _incident(document, name.text_content(), impact, status, posts, components)


def _row_post(row: Element, status: str) -> UpdateText:
    body = first(row, "update-body")
    milliseconds = int(row.xpath(".//@data-datetime-unix")[0])
    if typed := body.find_class("whitespace-pre-wrap"):
        pieces = typed[0].xpath(".//text() | .//br")
        text = _body_text(
            status, "".join(each if isinstance(each, str) else "\n" for each in pieces)
        )
    else:
        text = element_text(body)
    return UpdateText(datetime.fromtimestamp(milliseconds / 1000, UTC), status, text)


def _components(line: Element) -> list[str]:
    """From "This incident affected: API, Web (Search, Login), and Billing."."""
    names = one_line(line.text_content()).partition(": ")[2].removesuffix(".")
    return [name for name in re.split(r"(?:,? and |, )(?![^(]*\))", names) if name]


def _unfolded(post: UpdateText) -> Iterator[UpdateText]:
    """An incident brought over from an older site holds its timeline as one list, in UTC."""
    if not _TIMELINE_STAMP.match(post.text):
        yield post
        return
    _, *parts = _TIMELINE_STAMP.split(post.text)
    timeline = sorted(zip(parts[::2], parts[1::2], strict=True), key=lambda part: part[0])
    for number, (stamp, text) in enumerate(timeline, start=1):
        status = post.status if number == len(timeline) else "update"
        yield UpdateText(datetime.fromisoformat(f"{stamp}Z"), status, text.strip())


def _incident(
    document: Document,
    name: str,
    impact: str | None,
    status: str,
    posts: list[UpdateText],
    components: list[str],
) -> Incident:
    """Times come from the updates, which every route has alike."""
    title, is_open = one_line(name), status not in (*_ENDINGS, "postmortem")
    posts = [part for post in posts for part in _unfolded(post)]
    report, updates = compose(title, posts)
    live = [post for post in posts if post.status != "postmortem"] or posts
    endings = [] if is_open else [post for post in live if post.status in _ENDINGS] or live
    started, ended = settle_window(
        min((to_minute(post.posted_at) for post in live), default=None),
        max((to_minute(post.posted_at) for post in endings), default=None),
        posts,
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
        updates=updates,
        components=tuple(components),
        is_open=is_open,
        is_maintenance=impact == "maintenance" or status in _MAINTENANCE,
        has_final_report=any(post.status == "postmortem" for post in posts),
    )

"""Any Atom or RSS feed. The site's address is the feed's own, and an entry is an incident."""

import re
from calendar import timegm
from collections import defaultdict
from datetime import UTC, date, datetime
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

import feedparser

from cloudir.records import Incident, content_hash
from cloudir.sources.html_text import element_text, one_line, parse_html, typed_text
from cloudir.sources.kind import Document, Link
from cloudir.sources.report import (
    CLOSED_STATUSES,
    MAINTENANCE_STATUSES,
    UpdateText,
    compose,
    nearest_year,
    settle_window,
    to_minute,
)
from cloudir.sources.time_windows import ZONES
from cloudir.text.months import ABBREVIATED

_RESOLVED = re.compile(r"^\[resolved\] ", re.IGNORECASE)
# A line of its own, such as "Feb 18, 09:57 GMT+01:00".
_STAMP = re.compile(
    rf"^((?:{ABBREVIATED}) \d\d?, \d\d:\d\d "
    rf"(?:{'|'.join(ZONES)})(?:[+-]\d\d:\d\d)?)$",
    re.MULTILINE,
)
# People who write a timeline by hand head each part with a line such as "[Final message]".
_FIRST, _LAST = "initial|open", "final|clos|end of"
_LABEL = re.compile(
    rf"^(?:\[(?=[^]\n]{{0,50}}\])((?:{_FIRST}|{_LAST}|update|edit).*?)\]\W*?"
    rf"|(?:## )?((?:{_FIRST}|{_LAST})\w* message(?: at .*)?|update at [\d :-]+ UTC):?)$",
    re.MULTILINE | re.IGNORECASE,
)
_OPEN_STATUSES = ("investigating", "identified", "monitoring")
_STATUSES = (*_OPEN_STATUSES, *CLOSED_STATUSES, *MAINTENANCE_STATUSES, "update")
_STATUS = re.compile(rf"({'|'.join(_STATUSES).replace('_', ' ')}) [-–—]\s", re.IGNORECASE)


def entries(site: str, today: date) -> list[Link]:
    return [Link(site, "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    feed = feedparser.parse(
        BytesIO(document.body.encode()),  # a string would be taken for an address or a file's name
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,  # only the text is kept
        resolve_relative_uris=False,
    )
    if not feed.get("version") or (feed.bozo and not feed.entries):
        raise ValueError("it is not an Atom or RSS feed")
    is_cstate = "cstate" in feed.feed.get("generator", "").lower()
    # Some feeds have an entry for each update, all under the incident's id.
    by_id = defaultdict(list)
    for entry in feed.entries:
        link = entry.get("link")
        name = entry.get("id") or (link if link != feed.feed.get("link") else None)
        by_id[one_line(name or content_hash(entry.get("title"), _posted(entry)))].append(entry)
    return [_incident(document.url, name, group, is_cstate) for name, group in by_id.items()]


def _incident(feed_url: str, incident_id: str, group: list[Any], is_cstate: bool) -> Incident:
    entry = group[0]
    title, posted = _RESOLVED.sub("", one_line(_text(entry.get("title_detail")))), _posted(entry)
    updates = sorted(
        (update for each in reversed(group) for update in _updates(each)),
        key=lambda update: (update.posted_at, update.status in CLOSED_STATUSES),
    )
    report, spans = compose(title, updates or [(None, "update", _body(entry))], keep_empty=True)
    statuses = [update.status for update in updates if update.status != "update"]
    if is_cstate:
        started, ended = posted, _cstate_end(entry)
        is_open = not (ended or _RESOLVED.match(entry.get("title", "")))
    else:
        is_open = bool(statuses) and statuses[-1] not in CLOSED_STATUSES
        times = [to_minute(each.posted_at) for each in updates if each.status != "postmortem"]
        started, ended = (times[0], None if is_open else times[-1]) if times else (posted, None)
    started, ended = settle_window(started, ended, updates)
    return Incident(
        incident_id=incident_id,
        title=title,
        url=urljoin(feed_url, entry.get("link", "")),
        severity=None,
        status="open" if is_open else "resolved",
        started_at=started,
        ended_at=ended if started and ended and ended >= started else None,
        report=report,
        updates=spans,
        is_open=is_open,
        is_maintenance=any(status in MAINTENANCE_STATUSES for status in statuses),
        has_final_report="postmortem" in statuses,
    )


def _posted(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return to_minute(datetime.fromtimestamp(timegm(parts), UTC)) if parts else None


def _text(content: Any) -> str:
    if not content:
        return ""
    is_html = "html" in content.type
    return element_text(parse_html(content.value)) if is_html else typed_text(content.value)


def _body(entry: Any) -> str:
    return _text(entry.content[0] if entry.get("content") else entry.get("summary_detail"))


def _updates(entry: Any) -> list[UpdateText]:
    """A timeline runs newest first, with each time either above its text or below it."""
    if not (posted := _posted(entry)):
        return []
    body = _body(entry)
    parts = [part.strip() for part in _STAMP.split(body)]
    stamps, texts = parts[1::2], parts[::2]
    if not stamps or (texts[0] and texts[-1]):
        return _labelled_updates(body, posted, _cstate_end(entry))
    timeline = zip(stamps, texts[:-1] if texts[0] else texts[1:], strict=True)
    return [_update(nearest_year(stamp, posted), text) for stamp, text in timeline][::-1]


def _labelled_updates(body: str, posted: datetime, ended: datetime | None) -> list[UpdateText]:
    """Labels give no dependable times, so all but the closing part get that of the entry."""
    before, *parts = _LABEL.split(body)
    labels = ["", *(one or other for one, other in zip(parts[::3], parts[1::3], strict=True))]
    timeline = list(zip(labels, [before, *parts[2::3]], strict=True))
    if re.match(_FIRST, labels[-1], re.IGNORECASE):
        timeline.reverse()
    return [
        UpdateText(max(posted, ended or posted), "resolved", text.strip())
        if re.match(_LAST, label, re.IGNORECASE)
        else UpdateText(posted, "update", text.strip())
        for label, text in timeline
        if text.strip() or not parts
    ]


def _update(posted_at: datetime, text: str) -> UpdateText:
    if opening := _STATUS.match(text):
        return UpdateText(posted_at, opening[1].lower().replace(" ", "_"), text[opening.end() :])
    return UpdateText(posted_at, "update", text)


def _cstate_end(entry: Any) -> datetime | None:
    """cState writes the end as the entry's category, with or without a zone."""
    try:
        end = datetime.fromisoformat(entry.get("category", ""))
    except ValueError:
        return None
    return to_minute(end.replace(tzinfo=end.tzinfo or UTC))

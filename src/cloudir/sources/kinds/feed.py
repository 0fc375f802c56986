"""Any Atom or RSS feed. The site's address is the feed's own, and an entry is an incident."""

import re
from calendar import timegm
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

import feedparser

from cloudir.records import Incident, content_hash
from cloudir.sources.html_text import element_text, one_line, parse_html, typed_text
from cloudir.sources.kind import Document, Link, read_each
from cloudir.sources.report import (
    CLOSED_STATUSES,
    MAINTENANCE_STATUSES,
    UpdateText,
    compose,
    nearest_year,
    settle_window,
    to_minute,
)
from cloudir.sources.time_windows import ZONES, moment_opening
from cloudir.text.months import ABBREVIATED

_RESOLVED = re.compile(r"^\[resolved\] ", re.IGNORECASE)
# A line of its own, such as "Feb 18, 09:57 GMT+01:00" or "February 18, 2026 9:57 AM UTC".
_STAMP = re.compile(
    rf"^((?:{ABBREVIATED})[a-z]*\.? \d\d?,? (?:\d{{4}},? (?:- |at )?)?\d\d?:\d\d(?::\d\d)?"
    rf"(?: [AP]M)? (?:{'|'.join(ZONES)})(?:[+-]\d\d?(?::\d\d)?)?)$",
    re.MULTILINE,
)
# People who write a timeline by hand head each part with a line such as "[Final message]".
_FIRST, _LAST = "initial|open", "final|clos|end of"
_LABEL = re.compile(
    rf"^(?:\[(?=[^]\n]{{0,50}}\])((?:{_FIRST}|{_LAST}|update|edit).*?)\]\W*?"
    rf"|(?:## )?((?:{_FIRST}|{_LAST})\w* message(?: at .*)?|update at [\d :-]+ UTC):?)$",
    re.MULTILINE | re.IGNORECASE,
)
_PLANNED = (*MAINTENANCE_STATUSES, "planned", "maintenance", "not_started_yet")
_OPEN = ("investigating", "identified", "monitoring", "ongoing")
_KNOWN = "|".join((*_OPEN, *CLOSED_STATUSES, *_PLANNED, "update")).replace("_", " ")
_DASH = r" ?[-–—](?:\s+|$)"
# A status that we do not know is told by its place: in bold, before a dash.
_BOLD_STATUS = re.compile(
    r"<(strong|b)>\s*([^<>]{1,30}?)\s*</\1>(?:\s|&nbsp;)*(?:[-–—]|&[mn]dash;)"
)
_STATED = re.compile(r"(?im)^(?:## )?(?:current )?status(?:: |\n)(\w[\w ]{1,29})$")
_IN_TITLE = re.compile(rf"(?i)\[?({_KNOWN})[]:]")
_WRITE_UP = re.compile(
    r"(?i)post.?(?:mortem|incident)|incident (?:report|review)|root cause|\bRCA\b"
)
# What Instatus puts above the timeline.
_FACTS = re.compile(r"## Type\n(\w+)(?:\n## .*(?:\n(?!## ).*)?)*")
_CHARACTER_CODE = re.compile(r"&#(?:(\d{5,20})|[xX]([\da-fA-F]{4,20}));")


def entries(site: str, today: date) -> list[Link]:
    return [Link(site, "incidents", every_crawl=True)]


def parse(document: Document) -> list[Incident]:
    feed = feedparser.parse(
        # A string would be taken for an address or a file's name.
        BytesIO(_CHARACTER_CODE.sub(_if_character, document.body).encode()),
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
    return read_each(
        document, by_id, lambda name: _incident(document, name, by_id[name], is_cstate)
    )


def _if_character(code: re.Match[str]) -> str:
    """feedparser fails on a code that is no character, such as each half of an emoji."""
    number = int(code[1]) if code[1] else int(code[2], 16)
    return "" if 0xD800 <= number <= 0xDFFF or number > 0x10FFFF else code[0]


def _incident(feed: Document, incident_id: str, group: list[Any], is_cstate: bool) -> Incident:
    entry = group[0]
    title, posted = _RESOLVED.sub("", one_line(_text(entry.get("title_detail")))), _posted(entry)
    updates = sorted(
        (update for each in reversed(group) for update in _updates(each)),
        key=lambda update: (update.posted_at, update.status in CLOSED_STATUSES),
    )
    body = _body(entry)
    report, spans = compose(title, updates or [(None, "update", body)], keep_empty=True)
    stated = _stated_statuses(entry, body)
    statuses = [update.status for update in updates if update.status != "update"] or stated
    if is_cstate:
        started, ended = posted, _cstate_end(entry)
        is_open = not (ended or _RESOLVED.match(entry.get("title", "")))
    else:
        is_open = (
            statuses[-1] not in CLOSED_STATUSES if statuses else not _is_write_up(entry, title)
        )
        times = [to_minute(each.posted_at) for each in updates if each.status != "postmortem"]
        started, ended = (times[0], None if is_open else times[-1]) if times else (posted, None)
    started, ended = settle_window(started, ended, updates)
    if started and not (ended or statuses or is_cstate):
        titled = moment_opening(title, started)
        started = titled if titled and titled.date() != started.date() else started
    is_open = is_open or bool(started and started > feed.site_date + timedelta(days=1))
    url = feed.url
    with suppress(ValueError):
        url = urljoin(url, entry.get("link", ""))
    return Incident(
        incident_id=incident_id,
        title=title,
        url=url,
        severity=None,
        status="open" if is_open else "resolved",
        started_at=started,
        ended_at=ended if started and ended and ended >= started and not is_open else None,
        report=report,
        updates=spans,
        is_open=is_open,
        is_maintenance=any(status in _PLANNED for status in (*statuses, *stated)),
        has_final_report="postmortem" in statuses,
    )


def _is_write_up(entry: Any, title: str) -> bool:
    """Of something that is over: it has no timeline, and is so named or titled with a past day."""
    body, posted = _body(entry), _posted(entry)
    names = [title, *re.findall(r"(?m)^## .*", body), *(t.term for t in entry.get("tags", ()))]
    day = posted and moment_opening(title, posted)
    is_past = bool(posted and day and day.date() < posted.date())
    return not _STAMP.search(body) and (is_past or any(map(_WRITE_UP.search, filter(None, names))))


def _stated_statuses(entry: Any, body: str) -> list[str]:
    """What an entry says outside its updates: as its type, a category, its title or a line."""
    facts, titled = _FACTS.match(body), _IN_TITLE.match(entry.get("title", ""))
    words = [facts and facts[1], *(tag.term for tag in entry.get("tags", ())), titled and titled[1]]
    known = [word for word in words if word and re.fullmatch(_KNOWN, word, re.IGNORECASE)]
    lines = _STATED.findall(body) or re.findall(rf"(?im)^({_KNOWN}){_DASH}", body)
    return [_status(word) for word in (*known, *lines[:1])]


def _status(word: str) -> str:
    return word.strip().lower().replace(" ", "_")


def _posted(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    with suppress(ValueError, OverflowError):
        return to_minute(datetime.fromtimestamp(timegm(parts), UTC)) if parts else None
    return None


def _text(content: Any) -> str:
    if not content:
        return ""
    is_html = "html" in content.type
    return element_text(parse_html(content.value)) if is_html else typed_text(content.value)


def _content(entry: Any) -> Any:
    return entry.content[0] if entry.get("content") else entry.get("summary_detail")


def _body(entry: Any) -> str:
    return _text(_content(entry))


def _updates(entry: Any) -> list[UpdateText]:
    """A timeline runs newest first. Each time is above its text or below it, or there is none."""
    if not (posted := _posted(entry)):
        return []
    body = _body(entry)
    bold = [word for _, word in _BOLD_STATUS.findall(_content(entry).value)] if body else []
    opening = re.compile(rf"(?i)({'|'.join([_KNOWN, *map(re.escape, bold)])}){_DASH}")
    parts = [part.strip() for part in _STAMP.split(body)]
    stamps, texts = parts[1::2], parts[::2]
    if stamps and _FACTS.fullmatch(texts[0]):
        # Instatus adds a full stop, whatever the text ends with.
        texts = ["", *(re.sub(r"(?<=[.!?])\s*\.$", "", text) for text in texts[1:])]
    elif stamps and texts[0] and texts[-1] and opening.match(texts[1]):
        stamps, texts = [*stamps, stamps[-1]], ["", *texts[1:], texts[0]]  # a preface comes first
    if stamps and not (texts[0] and texts[-1]):
        times = [_moment(stamp, posted) for stamp in stamps]
        timeline = list(zip(times, texts[:-1] if texts[0] else texts[1:], strict=True))[::-1]
    elif opening.match(body):
        untimed = re.split(rf"(?i)\n(?=(?:{_KNOWN}){_DASH})", body)[::-1]
        # The microseconds keep the order, and are not stored.
        timeline = [(posted + timedelta(microseconds=n), text) for n, text in enumerate(untimed)]
    else:
        return _labelled_updates(body, posted, _cstate_end(entry))
    return [
        UpdateText(at, _status(found[1]), text[found.end() :])
        if (found := opening.match(text))
        else UpdateText(at, "update", text)
        for at, text in timeline
    ]


def _moment(stamp: str, posted: datetime) -> datetime:
    """A time that cannot be, such as 24:00, is taken as the entry's own."""
    try:
        return nearest_year(stamp, posted)
    except (ValueError, OverflowError):
        return posted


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


def _cstate_end(entry: Any) -> datetime | None:
    """cState writes the end as the entry's category, with or without a zone."""
    try:
        end = datetime.fromisoformat(entry.get("category", ""))
    except ValueError:
        return None
    return to_minute(end.replace(tzinfo=end.tzinfo or UTC))

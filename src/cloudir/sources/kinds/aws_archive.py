"""AWS's Service Health Dashboard of before 2023: one document, which gets no new posts."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from dateutil.parser import parse as parse_time

from cloudir.records import Incident
from cloudir.sources.html_text import typed_text
from cloudir.sources.kind import Document, Link, quarter, read_each
from cloudir.sources.kinds.aws import aws_incident
from cloudir.sources.report import UpdateText, nearest_year
from cloudir.sources.time_windows import ZONES

_STAMP = re.compile(r'<span class="yellowfg">([^<]*)</span>')
_DAY = timedelta(days=1)


def entries(site: str, today: date) -> list[Link]:
    return [Link(f"{site}/data.json", "incidents", quarter(today))]


def parse(document: Document) -> list[Incident]:
    site, events = document.url.rpartition("/")[0], json.loads(document.body)
    posts = [
        (event, part == "current") for part in ("current", "archive") for event in events[part]
    ]
    return read_each(document, posts, lambda post: _incident(site, *post))


def _incident(site: str, event: dict[str, Any], is_open: bool) -> Incident:
    """A post has no id, so it gets the one that AWS's feeds gave it."""
    post_id = f"{event['service']}_{event['date']}"
    updates = _updates(event["description"], datetime.fromtimestamp(int(event["date"]), UTC))
    return aws_incident(post_id, f"{site}/#{post_id}", event["service"], event, updates, is_open)


def _updates(description: str, posted: datetime) -> list[UpdateText]:
    """The updates are one HTML string, oldest first, each behind its time."""
    _, *parts = _STAMP.split(description)
    updates: list[UpdateText] = []
    for stamp, html in zip(parts[::2], parts[1::2], strict=True):
        moment = _moment(stamp, updates[-1].posted_at if updates else posted, is_first=not updates)
        updates.append(UpdateText(moment, "update", typed_text(re.sub("</?div>", "\n", html))))
    return updates or [UpdateText(posted, "update", typed_text(description))]


def _moment(stamp: str, near: datetime, is_first: bool) -> datetime:
    """From "Nov 26, 1:17 AM PST" or, more often, a time with no day."""
    if "," in stamp:
        return nearest_year(stamp, near)
    midnight = near.astimezone(ZONES["PT"]).replace(hour=0, minute=0, second=0, tzinfo=None)
    moment = parse_time(stamp, default=midnight, tzinfos=ZONES)
    # The post's own date can be that of its last update, and updates can be a little out of order.
    earliest = near - (_DAY * 0.75 if is_first else _DAY / 24)
    return earliest + (moment - earliest) % _DAY

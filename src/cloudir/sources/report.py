"""Join an incident's title and updates into its report, the text that labels point into."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.parser import parse as parse_time

from cloudir.records import Update
from cloudir.sources.time_windows import ZONES, window_in

CLOSED_STATUSES = ("resolved", "completed", "postmortem")
MAINTENANCE_STATUSES = ("scheduled", "in_progress", "verifying", "completed")
_LONGEST_UNREPORTED = timedelta(days=7)
_EARLIEST = datetime.min.replace(tzinfo=UTC)


class UpdateText(NamedTuple):
    posted_at: datetime
    status: str
    text: str


def compose(
    title: str, texts: Iterable[tuple[datetime | None, str, str]], keep_empty: bool = False
) -> tuple[str, tuple[Update, ...]]:
    """The report, and each update's place in it. Updates of the same minute keep their order."""
    rounded = [(at and to_minute(at), word, text) for at, word, text in texts if text or keep_empty]
    report, updates = title, []
    for posted_at, status, text in sorted(rounded, key=lambda update: update[0] or _EARLIEST):
        stamp = f"{posted_at:%Y-%m-%d %H:%M} UTC" if posted_at else "undated"
        report += f"\n\n[{stamp}] {status}\n"
        updates.append(Update(posted_at, status, len(report), len(report + text)))
        report += text
    return report, tuple(updates)


def to_minute(moment: datetime) -> datetime:
    """A site's routes differ in precision, and must give the same record."""
    return moment.astimezone(UTC).replace(second=0, microsecond=0)


def nearest_year(stamp: str, near: datetime) -> datetime:
    """A time such as "Feb 18, 09:57 GMT+01:00", in the year that lies nearest if it has none."""
    # dateutil would read GMT+1 as west of Greenwich.
    stamp = stamp.replace("GMT", "").replace("UTC", "")
    has_year = re.search(r"\b20\d\d\b", stamp)
    moment = parse_time(stamp if has_year else f"2000 {stamp}", tzinfos=ZONES)  # a leap year
    year = moment.year if has_year else near.year + round((near.month - moment.month) / 12)
    if (moment.month, moment.day) == (2, 29):
        year -= year % 4
    return moment.replace(year=year, tzinfo=moment.tzinfo or UTC)


def stated_window(
    posted: datetime, updates: Sequence[UpdateText], zone: str
) -> tuple[datetime, datetime | None]:
    """The window that the last update states, as far as the times of posting bear it out."""
    times = [to_minute(moment) for moment in (posted, *(each.posted_at for each in updates))]
    start, end = min(times), max(times)
    text = max(reversed(updates), key=lambda update: update.posted_at).text if updates else ""
    stated = window_in(text, start, zone)
    if stated and start - _LONGEST_UNREPORTED <= stated.start <= end:
        start, end = stated.start, min(stated.end or end, end)
    return start, end if end > start else None


def settle_window(
    start: datetime | None, end: datetime | None, updates: Sequence[UpdateText]
) -> tuple[datetime | None, datetime | None]:
    """A back-filled incident is opened and closed at once, so its times are read from its text."""
    if start is None or start != end:
        return start, end
    windows = (window_in(update.text, start) for update in reversed(updates))
    return next(filter(None, windows), (start, None))

"""Lay out an incident's posts as the one text that labels point into."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from cloudir.records import Update
from cloudir.sources.time_windows import window_in


class UpdateText(NamedTuple):
    posted_at: datetime
    status: str
    text: str


def compose(title: str, posts: Iterable[UpdateText]) -> tuple[str, tuple[Update, ...]]:
    """The report and its updates. Posts of the same minute keep the order that they came in."""
    timed = [post._replace(posted_at=to_minute(post.posted_at)) for post in posts]
    return _laid_out(title, sorted(timed, key=lambda post: post.posted_at))


def compose_undated(title: str, status: str, text: str) -> tuple[str, tuple[Update, ...]]:
    """As `compose`, for a single post whose time nobody knows."""
    return _laid_out(title, [(None, status, text)])


def _laid_out(
    title: str, posts: Iterable[tuple[datetime | None, str, str]]
) -> tuple[str, tuple[Update, ...]]:
    report, updates = title, []
    for posted_at, status, text in posts:
        if text:
            stamp = f"{posted_at:%Y-%m-%d %H:%M} UTC" if posted_at else "undated"
            report += f"\n\n[{stamp}] {status}\n"
            updates.append(Update(posted_at, status, len(report), len(report + text)))
            report += text
    return report, tuple(updates)


def to_minute(moment: datetime) -> datetime:
    """A site's routes differ in precision, and must give the same record."""
    return moment.astimezone(UTC).replace(second=0, microsecond=0)


def settle_window(
    start: datetime | None, end: datetime | None, posts: Sequence[UpdateText]
) -> tuple[datetime | None, datetime | None]:
    """A back-filled incident is opened and closed at once, so only its prose knows the window."""
    if start is None or start != end:
        return start, end
    told = (window_in(post.text, start) for post in reversed(posts))
    return next(filter(None, told), (start, None))

"""Lay out an incident's posts as the one text that labels point into."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from cloudir.records import Update
from cloudir.sources.prose import window_in


class Post(NamedTuple):
    posted_at: datetime
    status: str
    text: str


def compose(title: str, posts: Iterable[Post]) -> tuple[str, tuple[Update, ...]]:
    """The report and its updates. Posts of the same minute keep the order that they came in."""
    report, updates = title, []
    timed = [post._replace(posted_at=to_minute(post.posted_at)) for post in posts if post.text]
    for post in sorted(timed, key=lambda post: post.posted_at):
        report += f"\n\n[{post.posted_at:%Y-%m-%d %H:%M} UTC] {post.status}\n"
        updates.append(Update(post.posted_at, post.status, len(report), len(report + post.text)))
        report += post.text
    return report, tuple(updates)


def compose_undated(title: str, status: str, text: str) -> tuple[str, tuple[Update, ...]]:
    """As `compose`, for a single post whose time nobody knows."""
    if not text:
        return title, ()
    opening = f"{title}\n\n[undated] {status}\n"
    return opening + text, (Update(None, status, len(opening), len(opening + text)),)


def to_minute(moment: datetime) -> datetime:
    """A site's routes differ in precision, and must give the same record."""
    return moment.astimezone(UTC).replace(second=0, microsecond=0)


def settle_window(
    start: datetime | None, end: datetime | None, posts: Sequence[Post]
) -> tuple[datetime | None, datetime | None]:
    """A back-filled incident is opened and closed at once, so only its prose knows the window."""
    if start is None or start != end:
        return start, end
    told = (window_in(post.text, start) for post in reversed(posts))
    return next(filter(None, told), (start, None))

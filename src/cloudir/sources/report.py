"""Join a update's title and updates into its report, the text that labels point into."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from cloudir.records import Update
from cloudir.sources.time_windows import window_in

_EARLIEST = datetime.min.replace(tzinfo=UTC)


class UpdateText(NamedTuple):
    posted_at: datetime
    status: str
    text: str


def compose(
    title: str, texts: Iterable[tuple[datetime | None, str, str]]
) -> tuple[str, tuple[Update, ...]]:
    """The report, and each update's place in it. Updates of the same minute keep their order."""
    rounded = [(at and to_minute(at), status, text) for at, status, text in texts if text]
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


def settle_window(
    start: datetime | None, end: datetime | None, updates: Sequence[UpdateText]
) -> tuple[datetime | None, datetime | None]:
    """A back-filled incident is opened and closed at once, so its times are read from its text."""
    if start is None or start != end:
        return start, end
    windows = (window_in(update.text, start) for update in reversed(updates))
    return next(filter(None, windows), (start, None))

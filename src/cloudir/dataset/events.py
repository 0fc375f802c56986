"""De-duplication: posts of one source with one title, begun within an hour, are one event."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from cloudir.store.live import Store

_SAME_START = timedelta(hours=1)


@dataclass(frozen=True)
class Post:
    source: str
    incident_id: str
    title: str
    started_at: datetime
    event_id: str | None


@dataclass(frozen=True)
class Assignment:
    source: str
    incident_id: str
    event_id: str


def pending(store: Store) -> list[Post]:
    with store.transaction() as session:
        return session.records(Post, "events.posts")


def assign(posts: Sequence[Post]) -> list[Assignment]:
    """An event for each post that has none. The posts come earliest first."""
    latest: dict[tuple[str, str], tuple[datetime, str]] = {}
    assignments = []
    for post in posts:
        key = post.source, post.title.casefold()
        began, event_id = latest.get(key, (post.started_at, post.incident_id))
        if post.started_at - began > _SAME_START:
            began, event_id = post.started_at, post.incident_id
        latest[key] = began, post.event_id or event_id
        if not post.event_id:
            assignments.append(Assignment(post.source, post.incident_id, event_id))
    return assignments


def save(store: Store, assignments: Sequence[Assignment]) -> None:
    with store.transaction() as session:
        session.append("assignments", map(asdict, assignments))

"""De-duplication: gather a source's posts into events.

A post keeps the event that it was first assigned to. When two events turn out to be one, the
newer becomes an alias of the older, so that the items which people already use keep their ids.
"""

from collections.abc import Iterable, Sequence

from cloudir.dataset.duplicates import Cause, Post, same_causes, same_posts
from cloudir.store.live import Store
from cloudir.store.session import Session

Key = tuple[str, str]


def assign_posts(store: Store) -> None:
    """Give each new post an event, going by titles, times and texts."""
    with store.transaction() as session:
        if posts := session.records(Post, "events.posts"):
            keys = {post: (post.source, post.incident_id) for post in posts}
            pairs = ((keys[one], keys[other]) for one, other in same_posts(posts))
            _join(session, pairs, [keys[post] for post in posts if post.is_new])


def merge_by_cause(store: Store) -> None:
    """Join the events whose labels give the same cause."""
    with store.transaction() as session:
        if causes := session.records(Cause, "events.causes"):
            pairs = same_causes(causes)
            _join(session, (((a.source, a.event_id), (b.source, b.event_id)) for a, b in pairs), [])
            compared = [{"label_id": cause.label_id} for cause in causes if cause.is_new]
            session.append("compared_labels", compared)


def _join(session: Session, pairs: Iterable[tuple[Key, Key]], new_posts: Sequence[Key]) -> None:
    members = session.rows("events.members")
    parents = {
        (row["source"], row["incident_id"]): (row["source"], row["merged_into"]) for row in members
    }
    parents |= {post: post for post in new_posts}
    order = {post: rank for rank, post in enumerate(parents)}

    def event_of(post: Key) -> Key:
        while parents[post] != post:
            post = parents[post]
        return post

    for pair in pairs:
        older, newer = sorted(map(event_of, pair), key=order.__getitem__)
        parents[newer] = older
    assignments = [
        {"source": source, "incident_id": post, "event_id": event_of((source, post))[1]}
        for source, post in new_posts
    ]
    aliases = [
        {"source": row["source"], "event_id": row["event_id"], "merged_into": event}
        for row in members
        if row["incident_id"] == row["event_id"]
        and (event := event_of((row["source"], row["event_id"]))[1]) != row["merged_into"]
    ]
    session.append("assignments", assignments)
    session.replace("aliases", aliases)

"""When the refreshes ran, and how they ended."""

from datetime import datetime

from cloudir.store.live import Store


def record_refresh(store: Store, started_at: datetime, failures: int) -> None:
    with store.transaction() as session:
        session.append("refreshes", [{"started_at": started_at, "failures": failures}])


def last_started(store: Store) -> datetime | None:
    """When the newest refresh that ran to its end began."""
    with store.transaction() as session:
        started: datetime | None = session.values("refreshes.last_started")[0]
    return started

"""The history of the public leaderboard and items, a night at a time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cloudir.analysis.filters import Filters
from cloudir.scoring.metrics import MAIN_METRIC
from cloudir.store.live import Store
from cloudir.store.session import Session

_KEPT = ("task", "mode", "model", "rank", "top1", "items")
_INCIDENTS_LISTED = 30


@dataclass(frozen=True)
class Night:
    night: int
    published_at: datetime
    added: int
    changed: int
    removed: int
    moves: list[dict[str, Any]]
    incidents: list[dict[str, Any]]


def record_night(store: Store, snapshot: Session, results: str) -> None:
    """`results` is the fingerprint of the snapshot's public results."""
    with store.transaction() as session:
        if any(last["results"] == results for last in session.rows("changes.last_night")):
            session.execute("changes.add_night", results=results)
            return
    from cloudir.analysis.leaderboard import board  # too slow for a quiet night

    standings = [
        {name: getattr(row, name) for name in _KEPT} | {"results": results}
        for row in board(snapshot, Filters(metric=MAIN_METRIC, public_only=True))
    ]
    with store.transaction() as session:
        session.append("standings", standings)
        [night] = session.values("changes.add_night", results=results)
        session.execute("changes.add_item_changes", night=night)


def since_last_night(store: Store) -> list[dict[str, Any]]:
    """How the public leaderboard moved between the last two writings of the site, as table rows.

    So call it after `write_site`. On the first night, every model is new.
    """
    return [move for night in recent_nights(store, 1) for move in night.moves]


def recent_nights(store: Store, count: int) -> list[Night]:
    """Newest first."""
    with store.transaction() as session:
        return [
            Night(
                **row,
                moves=session.rows("changes.moves", night=row["night"]),
                incidents=session.rows(
                    "changes.incidents", night=row["night"], count=_INCIDENTS_LISTED
                ),
            )
            for row in session.rows("changes.nights", count=count)
        ]

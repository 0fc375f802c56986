"""The history of the public leaderboard and items, from one publication to the next."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL
from cloudir.scoring.metrics import ranking_order
from cloudir.store.live import Store
from cloudir.store.session import Session

_STORED_FIELDS = ("task", "mode", "model", "metric", "rank", "top1", "items")
_INCIDENTS_LISTED = 30


@dataclass(frozen=True)
class Publication:
    """One writing of the site, and what changed since the one before."""

    number: int
    published_at: datetime
    added: int
    changed: int
    removed: int
    moves: list[dict[str, Any]]
    incidents: list[dict[str, Any]]


def record_publication(store: Store, snapshot: Session, results: str, rank_by: str) -> None:
    """`results` is the fingerprint of the snapshot's public results."""
    with store.transaction() as session:
        if any(last["results"] == results for last in session.rows("changes.last_publication")):
            session.execute("changes.add_publication", results=results)
            return
    from cloudir.analysis.leaderboard import standings  # numpy is slow to import
    from cloudir.analysis.results import load_results

    public = load_results(snapshot, ItemFilter(sources=(ALL,)), ranking_order(rank_by))
    metric = public.ranking(rank_by)
    rows = [
        {name: getattr(row, name) for name in _STORED_FIELDS} | {"results": results}
        for row in standings(public, ALL)
        if row.metric == metric
    ]
    with store.transaction() as session:
        session.append("standings", rows)
        [number] = session.values("changes.add_publication", results=results)
        session.execute("changes.add_item_changes", night=number)


def latest_moves(store: Store) -> list[dict[str, Any]]:
    """How the public leaderboard moved between the last two writings of the site, as table rows.

    Call it after `write_site`. The first time, every model is new.
    """
    return [move for latest in recent_publications(store, 1) for move in latest.moves]


def recent_publications(store: Store, count: int) -> list[Publication]:
    """Newest first."""
    with store.transaction() as session:
        return [
            Publication(
                **row,
                moves=session.rows("changes.moves", night=row["number"]),
                incidents=session.rows(
                    "changes.incidents", night=row["number"], count=_INCIDENTS_LISTED
                ),
            )
            for row in session.rows("changes.publications", count=count)
        ]

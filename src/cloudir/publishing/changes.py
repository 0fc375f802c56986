"""The history of the public leaderboard and items, from one publication to the next."""

from typing import Any

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL
from cloudir.scoring.metrics import ranking_order
from cloudir.store.live import Store
from cloudir.store.session import Session

_STORED_FIELDS = ("task", "mode", "model", "metric", "rank", "top1", "items")
_MOST_LISTED = 30


def record_publication(store: Store, snapshot: Session, results: str, rank_by: str) -> None:
    """`results` is the fingerprint of the snapshot's public results."""
    with store.transaction() as session:
        if any(last["results"] == results for last in session.rows("changes.last_publication")):
            session.execute("changes.add_publication", results=results, now=session.now)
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
        [number] = session.values("changes.add_publication", results=results, now=session.now)
        session.execute("changes.add_item_changes", night=number)


def latest_moves(store: Store) -> list[dict[str, Any]]:
    """How the public leaderboard moved between the last two writings of the site, as table rows.

    Call it after `write_site`. The first time, every model is new.
    """
    return [move for latest in recent_publications(store, 1) for move in latest["moves"]]


def recent_publications(store: Store, count: int) -> list[dict[str, Any]]:
    """The writings of the site, newest first, each with what changed since the one before."""
    with store.transaction() as session:
        publications = session.rows("changes.publications", count=count)
        for each in publications:
            night = each["number"]
            each["moves"] = session.rows("changes.moves", night=night)
            each["incidents"] = session.rows("changes.incidents", night=night, count=_MOST_LISTED)
            for name in ("releases", "resolved_forecasts", "failing_sources"):
                each[name] = session.rows(f"changes.{name}", night=night)
    return publications

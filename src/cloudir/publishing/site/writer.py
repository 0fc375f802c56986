"""The site's sections, and the data whose change rebuilds each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock

from cloudir.publishing import changes
from cloudir.publishing.site import boards, forecasts, incidents, overview, sources, trends
from cloudir.publishing.site.folder import Files, Section, replace_site
from cloudir.publishing.site.pages import Pages, code_hash, static_files
from cloudir.records import LIVE, content_hash
from cloudir.settings import load_settings
from cloudir.store.health import read_health
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.store.snapshot import reading


def write(home: Path, *, records_changes: bool = True) -> None:
    """Write `HOME/site` from the snapshot.

    Between refreshes, leave `records_changes` off, so that the next one reports all that moved.
    """
    store, rank_by = Store(home), load_settings(home).scoring.rank_by
    with reading(home) as session, FileLock(home / "store" / "site.lock"):
        results = {r["release"]: str(r["fingerprint"]) for r in session.rows("site.fingerprints")}
        if records_changes:
            fingerprint = content_hash(results[LIVE], rank_by)
            changes.record_publication(store, session, fingerprint, rank_by)
        replace_site(home / "site", _sections(store, session, results, rank_by))


def _sections(
    store: Store, session: Session, results: dict[str, str], rank_by: str
) -> dict[str, Section]:
    [facts] = session.rows("site.facts")
    pages, as_of = Pages(facts["vendors"], facts["is_invented"], rank_by), facts["as_of"]
    live, stages = boards.Boards(session, LIVE, rank_by), session.rows("site.funnel")
    itemless = session.rows("site.without_items")

    def section(make: Callable[..., Files], *arguments: object, of: object = None) -> Section:
        """It is kept until `of` changes. Without that, it is rebuilt every time."""
        fingerprint = None if of is None else content_hash(code_hash(), pages, of)
        return Section(fingerprint, partial(make, pages, *arguments))

    sections = {
        "front": section(boards.front_files, live, as_of, of=[results[LIVE], as_of]),
        "leaderboard": section(boards.live_files, live, of=results[LIVE]),
        "trends": section(trends.files, live, of=results[LIVE]),
        "incidents": section(incidents.files, live, itemless, of=[results[LIVE], itemless]),
        "dataset": section(overview.dataset_files, session, stages, of=[results[LIVE], stages]),
        "forecasts": section(forecasts.files, session),
        "history": section(overview.history_files, store, session),
        "sources": section(sources.files, session, read_health(store.home)),
        "static": Section(None, static_files),
    }
    for release in session.rows("releases.list"):
        name = release["release"]
        sections[f"release {name}"] = section(
            boards.release_files, session, release, of=[results[name], release]
        )
    return sections

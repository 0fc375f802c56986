"""Which parts the site has, and what each is made anew for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock

from cloudir.publishing import changes
from cloudir.publishing.site import boards, datadocs, dataset, incidents
from cloudir.publishing.site.folder import Files, Part, replace_site
from cloudir.publishing.site.pages import design_hash, page, static_files
from cloudir.records import LIVE, content_hash
from cloudir.store.live import Store
from cloudir.store.session import Session
from cloudir.store.snapshot import reading

_NIGHTS_SHOWN = 7


def write(home: Path) -> None:
    """Write `HOME/site` from the snapshot, and count that as a night."""
    store, docs = Store(home), datadocs.result_pages(home / "data-docs")
    with reading(home) as session, FileLock(home / "store" / "site.lock"):
        results = {r["release"]: str(r["fingerprint"]) for r in session.rows("site.fingerprints")}
        changes.record_night(store, session, results[LIVE])
        funnel = session.rows("site.funnel")
        parts = {
            "leaderboard": _part(partial(boards.live_files, session), results[LIVE]),
            "incidents": _part(partial(incidents.files, session), results[LIVE]),
            "dataset": _part(partial(dataset.files, session, funnel), results[LIVE], funnel),
            "data docs": _part(partial(datadocs.files, docs), docs),
            "nightly": Part(None, partial(_nightly_files, store, session)),
        }
        for release in session.rows("releases.list"):
            name, make = release["release"], partial(boards.release_files, session, release)
            parts[f"release {name}"] = _part(make, results[name], release)
        replace_site(home / "site", parts)


def _part(make: Callable[[], Files], *rests_on: object) -> Part:
    return Part(content_hash(design_hash(), *rests_on), make)


def _nightly_files(store: Store, session: Session) -> Files:
    yield from static_files()
    yield page("changes.html", "changes.html", nights=changes.recent_nights(store, _NIGHTS_SHOWN))
    yield page("releases.html", "releases.html", releases=session.rows("releases.list"))
    yield page("sources.html", "sources.html", sources=session.rows("site.health"))

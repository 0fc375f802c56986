"""The site's sections, and the data whose change rebuilds each."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from filelock import FileLock

from cloudir.publishing import changes
from cloudir.publishing.site import boards, forecasts, incidents, overview
from cloudir.publishing.site.folder import Files, Section, replace_site
from cloudir.publishing.site.pages import code_hash, static_files
from cloudir.records import LIVE, content_hash
from cloudir.store.live import Store
from cloudir.store.snapshot import reading


def write(home: Path) -> None:
    """Write `HOME/site` from the snapshot, and record what changed since the last time."""
    store = Store(home)
    with reading(home) as session, FileLock(home / "store" / "site.lock"):
        results = {r["release"]: str(r["fingerprint"]) for r in session.rows("site.fingerprints")}
        changes.record_publication(store, session, results[LIVE])
        funnel = session.rows("site.funnel")
        dataset_files = partial(overview.dataset_files, session, funnel)
        sections = {
            "leaderboard": _section(partial(boards.live_files, session), results[LIVE]),
            "incidents": _section(partial(incidents.files, session), results[LIVE]),
            "forecasts": Section(None, partial(forecasts.files, session)),
            "dataset": _section(dataset_files, results[LIVE], funnel),
            "status": Section(None, partial(overview.status_files, store, session)),
            "static": Section(None, static_files),
        }
        for release in session.rows("releases.list"):
            name, make = release["release"], partial(boards.release_files, session, release)
            sections[f"release {name}"] = _section(make, results[name], release)
        replace_site(home / "site", sections)


def _section(make: Callable[[], Files], *inputs: object) -> Section:
    return Section(content_hash(code_hash(), *inputs), make)

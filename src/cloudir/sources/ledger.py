"""What the crawler asks of the store, and what it keeps there."""

import zlib
from collections.abc import Sequence
from datetime import datetime

from cloudir.records import text_hash
from cloudir.settings.sources import SourceSettings
from cloudir.sources.crawler import Fetched
from cloudir.store.live import Store
from cloudir.store.revisions import append_revisions


def register(store: Store, name: str, source: SourceSettings) -> None:
    with store.transaction() as session:
        row = {"source": name, "kind": source.kind, "vendor": source.vendor or name}
        session.replace("sources", [row])


def fingerprints(store: Store, source: str) -> dict[str, str | None]:
    with store.transaction() as session:
        rows = session.rows("crawl.fingerprints", source=source)
    return {row["url"]: row["fingerprint"] for row in rows}


def save(store: Store, source: str, batch: Sequence[Fetched]) -> None:
    # Documents go first: a crash between the two files then leaves no fetch without its document.
    bodies = {text_hash(page.document.body): page.document.body.encode() for page in batch}
    documents = [
        {"document_hash": key, "body": zlib.compress(body)} for key, body in bodies.items()
    ]
    with store.vault() as session:
        session.append("documents", documents)
    fetches = [
        {
            "source": source,
            "url": page.listing.url,
            "document_hash": text_hash(page.document.body),
            "fingerprint": page.listing.fingerprint,
        }
        for page in batch
    ]
    with store.transaction() as session:
        session.append("fetches", fetches)
        append_revisions(session, source, [each for page in batch for each in page.incidents])


def record_crawl(
    store: Store, source: str, site: str, site_date: datetime | None, error: str | None
) -> None:
    with store.transaction() as session:
        row = {"source": source, "site": site, "site_date": site_date, "error": error}
        session.append("crawls", [row])

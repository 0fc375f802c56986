"""Parse the stored documents again, with no network."""

import zlib
from collections.abc import Iterator

from cloudir.errors import Problem, describe
from cloudir.progress import Progress
from cloudir.records import Incident
from cloudir.sources.kind import Document, load_kind
from cloudir.store.live import Store
from cloudir.store.revisions import append_revisions

_BATCH = 500


def reparse(store: Store, source: str, kind_name: str) -> list[Problem]:
    """An incident comes from the newest document that holds it, even one since deleted."""
    kind, failures = load_kind(kind_name), {}
    incidents: dict[str, Incident] = {}
    for document in _newest_first(store, source):
        if document.url in failures:
            continue  # an older copy of the page must not take the place of the stored incident
        try:
            parsed = kind.parse(document)
        except Exception as error:
            failures[document.url] = f"{document.url} ({describe(error)[:200]})"
            continue
        for incident in parsed:
            incidents.setdefault(incident.incident_id, incident)
    with store.transaction() as session:
        append_revisions(session, source, incidents.values())
    if not failures:
        return []
    message = (
        f"{len(failures)} stored pages could not be parsed, such as {min(failures.values())}. "
        "Check the source's kind. Their incidents stay as they were."
    )
    return [Problem("source", source, message)]


def _newest_first(store: Store, source: str) -> Iterator[Document]:
    with store.transaction() as session:
        fetches = session.rows("crawl.fetches", source=source)
    progress = Progress(f"Parsing {source}", len(fetches))
    for start in range(0, len(fetches), _BATCH):
        batch = fetches[start : start + _BATCH]
        with store.vault() as session:
            rows = session.rows("crawl.documents", hashes=[row["document_hash"] for row in batch])
        bodies = {row["document_hash"]: row["body"] for row in rows}
        for row in batch:
            if packed := bodies.get(row["document_hash"]):
                body = zlib.decompress(packed).decode()
                yield Document(row["url"], body, row["site_date"], row["note"])
        progress.advance(len(batch))

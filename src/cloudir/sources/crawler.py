"""Crawl one site: list its pages, and fetch and parse those that are new or changed."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date

from cloudir.progress import Progress
from cloudir.records import Deliver, Incident
from cloudir.sources.kind import Kind, Listing
from cloudir.sources.web import CONNECTIONS_PER_HOST, Document, SiteError, Web

_BATCH = 200


@dataclass(frozen=True)
class Fetched:
    listing: Listing
    document: Document
    incidents: list[Incident]


def crawl_site(
    kind: Kind,
    web: Web,
    site: str,
    since: date | None,
    fingerprints: Mapping[str, str | None],
    deliver: Deliver[Fetched],
) -> None:
    def fetch(listing: Listing) -> Fetched:
        document = kind.fetch(web, listing.url)
        return Fetched(listing, document, kind.parse(document))

    try:
        listed: dict[str, Listing] = {}
        for listing in kind.listings(web, site, since):
            listed.setdefault(listing.url, listing)
        due = [
            listing
            for listing in listed.values()
            if not listing.fingerprint or listing.fingerprint != fingerprints.get(listing.url)
        ]
        progress = Progress(f"Fetching {site}", len(due))
        with ThreadPoolExecutor(CONNECTIONS_PER_HOST) as pool:
            for start in range(0, len(due), _BATCH):
                batch = list(pool.map(fetch, due[start : start + _BATCH]))
                deliver(batch)
                progress.advance(len(batch))
    except (LookupError, TypeError, ValueError) as error:
        raise SiteError(f"{site} does not look as this kind of site should ({error!r})") from error

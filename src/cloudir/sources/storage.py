"""What the crawler asks of the store, and what it keeps there."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

from cloudir.records import Incident, text_hash
from cloudir.settings.sources import SourceSettings
from cloudir.sources.kind import Link
from cloudir.sources.pages import Page
from cloudir.sources.visit import Findings
from cloudir.store.live import Store
from cloudir.store.revisions import append_revisions


class Site(NamedTuple):
    source: str
    url: str


@dataclass(frozen=True)
class Outcome:
    site_date: datetime | None
    error: str | None
    is_moved: bool


Entry = tuple[Site, Findings | Outcome]


def open_crawl(
    store: Store, settings: Mapping[str, SourceSettings], sources: Sequence[str]
) -> dict[Site, list[Page]]:
    """Bring the stored sources in line with the settings, and return the pages of `sources`."""
    with store.transaction() as session:
        stored = {row["source"]: row for row in session.rows("crawl.sources")}
        rows = []
        for name in {*stored, *sources}:
            entry = settings.get(name)
            sites = list(entry.urls) if entry and (entry.enabled or name in sources) else []
            row = stored.get(name) or {"source": name, "vendor": name, "private": False}
            row = row | {"sites": sites, "vendor": (entry and entry.vendor) or row["vendor"]}
            rows.append(row | {"kind": entry.kind} if entry and name in sources else row)
        session.replace("sources", [row for row in rows if row != stored.get(row["source"])])
        known = session.rows("crawl.pages", sources=sources)
    pages, link_fields = defaultdict(list), [field.name for field in fields(Link)]
    for row in known:
        site = Site(row.pop("source"), row.pop("site"))
        pages[site].append(Page(Link(*map(row.pop, link_fields)), **row))
    return pages


def save(store: Store, batch: Sequence[Entry]) -> None:
    documents, fetches, pages, crawls = {}, [], {}, []
    incidents: dict[str, list[Incident]] = defaultdict(list)
    for site, news in batch:
        place = {"source": site.source, "site": site.url}
        if isinstance(news, Outcome):
            crawls.append(place | vars(news))
            continue
        for page in news.pages:
            row = pages[site, page.link.url] = place | vars(page.link) | vars(page)
            del row["link"]
        incidents[site.source] += news.incidents
        if document := news.document:
            key = text_hash(document.body)
            documents[key] = {"document_hash": key, "body": zlib.compress(document.body.encode())}
            fetches.append(
                {
                    "source": site.source,
                    "url": document.url,
                    "document_hash": key,
                    "etag": news.pages[0].etag,
                    "site_date": document.site_date,
                    "note": document.note,
                }
            )
    # Documents go first: a crash between the two files then leaves no fetch without its document.
    if documents:
        with store.vault() as session:
            session.append("documents", documents.values())
    with store.transaction() as session:
        session.append("fetches", fetches)
        session.replace("pages", pages.values())
        session.append("crawls", crawls)
        for source, found in incidents.items():
            append_revisions(session, source, found)

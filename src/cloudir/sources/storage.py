"""The crawler's reads and writes of the store, and parsing the stored documents again."""

import asyncio
import logging
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

from cloudir.errors import Problem, describe
from cloudir.progress import Progress
from cloudir.records import Incident, text_hash
from cloudir.settings import Settings
from cloudir.settings.sources import SourceSettings
from cloudir.sources.kind import Document, Link, load_kind
from cloudir.sources.page_queue import Page
from cloudir.store.appends import append_revisions
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_BATCH = 1000
_SECONDS_BETWEEN_SAVES = 10
_DOCUMENTS_PER_READ = 500


class StatusSite(NamedTuple):
    source: str
    url: str


@dataclass(frozen=True)
class PageResult:
    """What one page added. It is saved as a whole, so a crash never loses a listing's links."""

    pages: list[Page]
    document: Document | None = None
    incidents: tuple[Incident, ...] = ()


@dataclass(frozen=True)
class SiteResult:
    site_date: datetime | None
    error: str | None
    is_moved: bool
    gap: str | None


_Result = tuple[StatusSite, PageResult | SiteResult]


def crawled_sources(settings: Settings) -> dict[str, SourceSettings]:
    """The settings' sources, with the catalogue filled in except where the name is private."""
    stored = Store(settings.home).rows("crawl.sources")
    private = {row["source"] for row in stored if row["private"]}
    return {
        name: entry if name in private else entry.with_catalogue(name)
        for name, entry in settings.sources.items()
    }


def start_crawl(
    store: Store, settings: Mapping[str, SourceSettings], sources: Sequence[str]
) -> None:
    """Bring the stored sources in line with the settings."""
    with store.transaction() as session:
        stored = {row["source"]: row for row in session.rows("crawl.sources")}
        rows = []
        for name in {*stored, *sources}:
            entry = settings.get(name)
            sites = list(entry.sites) if entry and (entry.enabled or name in sources) else []
            row = stored.get(name) or {"source": name, "vendor": name, "private": False}
            row = row | {"sites": sites, "vendor": (entry and entry.vendor) or row["vendor"]}
            rows.append(row | {"kind": entry.kind} if entry and name in sources else row)
        session.replace("sources", [row for row in rows if row != stored.get(row["source"])])


def last_starts(store: Store, count: int) -> defaultdict[StatusSite, list[datetime]]:
    """When each site's newest incidents began."""
    rows = store.rows("crawl.last_starts", count=count)
    return defaultdict(
        list, {StatusSite(row["source"], row["site"]): row["starts"] for row in rows}
    )


def stored_pages(store: Store, sources: Sequence[str]) -> dict[StatusSite, list[Page]]:
    known = store.rows("crawl.pages", sources=sources)
    pages, link_fields = defaultdict(list), [field.name for field in fields(Link)]
    for row in known:
        site = StatusSite(row.pop("source"), row.pop("site"))
        pages[site].append(Page(Link(*map(row.pop, link_fields)), **row))
    return pages


def _save(store: Store, batch: Sequence[_Result]) -> None:
    documents, fetches, pages, crawls = {}, [], {}, []
    incidents: dict[StatusSite, list[Incident]] = defaultdict(list)
    for site, result in batch:
        site_columns = {"source": site.source, "site": site.url}
        if isinstance(result, SiteResult):
            crawls.append(site_columns | vars(result))
            continue
        for page in result.pages:
            row = pages[site, page.link.url] = site_columns | vars(page.link) | vars(page)
            del row["link"]
        incidents[site] += result.incidents
        if document := result.document:
            key = text_hash(document.body)
            documents[key] = {"document_hash": key, "body": zlib.compress(document.body.encode())}
            row = {"source": site.source, "document_hash": key, "etag": result.pages[0].etag}
            row |= {"url": document.url, "site_date": document.site_date, "note": document.note}
            fetches.append(row)
    # Documents go first: a crash between the two files then leaves no fetch without its document.
    if documents:
        with store.vault() as session:
            session.append("documents", documents.values())
    with store.transaction() as session:
        session.append("fetches", fetches)
        session.replace("pages", pages.values())
        session.append("crawls", crawls)
        for site, found in incidents.items():
            append_revisions(session, site.source, found, site.url)


class BatchWriter:
    """Saves in batches while the fetching goes on. A crash loses at most two batches."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: list[_Result] = []
        self._saving: asyncio.Task[None] | None = None
        self._pages = 0
        self._timer = asyncio.create_task(self._save_regularly())

    async def add(self, site: StatusSite, result: PageResult | SiteResult) -> None:
        self._waiting.append((site, result))
        self._pages += isinstance(result, PageResult)
        await self._start_save(at_least=_BATCH)

    async def finish(self) -> None:
        self._timer.cancel()
        await self._start_save(at_least=1)
        await self._wait_for_save()

    async def _save_regularly(self) -> None:
        """So that what was read is stored even while the only site left hangs."""
        with suppress(Exception):  # a failed save is raised again by `add` or `finish`
            while True:
                await asyncio.sleep(_SECONDS_BETWEEN_SAVES)
                _log.info("Fetching: %s pages read", f"{self._pages:,}")
                await self._start_save(at_least=1)

    async def _start_save(self, at_least: int) -> None:
        if len(self._waiting) >= at_least:
            await self._wait_for_save()
        if len(self._waiting) >= at_least:  # another page may have started a save meanwhile
            batch, self._waiting = self._waiting, []
            self._saving = asyncio.create_task(asyncio.to_thread(_save, self._store, batch))

    async def _wait_for_save(self) -> None:
        while saving := self._saving:
            await asyncio.shield(saving)  # a site that gives up must not cancel the others' save
            if saving is self._saving:
                self._saving = None


def reparse(store: Store, source: str, entry: SourceSettings) -> list[Problem]:
    """Parse the stored documents again. An incident comes from the newest one that holds it."""
    failures: dict[str, str] = {}
    seen, unread = set[str](), set[str]()
    incidents: dict[str | None, list[Incident]] = defaultdict(list)
    for site, document in _documents_newest_first(store, source):
        if document.url in unread:
            continue  # an older copy of the page must not take the place of the stored incident
        try:
            parsed = load_kind(entry.sites.get(site or "", entry.kind)).parse(document)
        except Exception as error:
            # A site that has left the settings may have been of another kind.
            if site is None or site in entry.sites:
                failures[document.url] = f"{document.url} ({describe(error)[:200]})"
            unread.add(document.url)
            continue
        incidents[site] += [incident for incident in parsed if incident.incident_id not in seen]
        seen.update(incident.incident_id for incident in parsed)
    with store.transaction() as session:
        for site, found in incidents.items():
            append_revisions(session, source, found, site)
    if not failures:
        return []
    message = (
        f"{len(failures)} stored pages could not be parsed, such as {min(failures.values())}. "
        "Check the source's kind. Their incidents stay as they were."
    )
    return [Problem("source", source, message)]


def _documents_newest_first(store: Store, source: str) -> Iterator[tuple[str | None, Document]]:
    fetches = store.rows("crawl.fetches", source=source)
    progress = Progress(f"Parsing {source}", len(fetches))
    for start in range(0, len(fetches), _DOCUMENTS_PER_READ):
        batch = fetches[start : start + _DOCUMENTS_PER_READ]
        with store.vault() as session:
            rows = session.rows("crawl.documents", hashes=[row["document_hash"] for row in batch])
        bodies = {row["document_hash"]: row["body"] for row in rows}
        for row in batch:
            if packed := bodies.get(row["document_hash"]):
                body = zlib.decompress(packed).decode()
                yield row["site"], Document(row["url"], body, row["site_date"], row["note"])
        progress.advance(len(batch))

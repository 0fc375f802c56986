"""Crawl any number of sites side by side, and report each one's problem, if it has one."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Self
from urllib.parse import urlsplit

from cloudir.errors import Problem
from cloudir.records import Incident, text_hash
from cloudir.settings import Settings
from cloudir.sources.errors import MissingError, MovedError, SiteError, UnrecognisedError
from cloudir.sources.fetcher import FetchedPage, Fetcher
from cloudir.sources.http_client import CONNECTIONS_PER_HOST, HttpClient
from cloudir.sources.kind import Link, load_kind
from cloudir.sources.page_queue import FAILURES_UNTIL_WARNING, Page, PageQueue, watch_until
from cloudir.sources.storage import BatchWriter, PageResult, SiteResult, StatusSite, start_crawl
from cloudir.store.live import Store

_FAILURES_TO_GIVE_UP = 20
# More than the host allows, so that the next request goes out while the last page is parsed.
_READS_AT_ONCE = CONNECTIONS_PER_HOST + 2
# An empty listing is an error if at least this many incidents of the last month are known.
_RECENT, _FEWEST_RECENT = timedelta(days=30), 3


class Crawler:
    """What the sites of one crawl share: the HTTP client, and the one writer to the store."""

    def __init__(self, settings: Settings, sources: list[str]) -> None:
        self._settings, store = settings, Store(settings.home)
        self._pages = start_crawl(store, settings.sources, sources)
        self._writer = BatchWriter(store)
        self._running: set[PageQueue] = set()

    async def __aenter__(self) -> Self:
        self._client = HttpClient(self._settings.crawl, self._settings.mirror)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(self._client.close(), self._writer.finish())

    async def crawl(self, site: StatusSite, since: date | None) -> Problem | None:
        entry = self._settings.sources[site.source]
        kind, today = load_kind(entry.kind), None
        try:
            today = await self._client.site_date(site.url)
            queue = PageQueue(self._pages.pop(site, []), today, since)
            async with aclosing(Fetcher(kind, self._client, entry.browser)) as fetcher:
                crawl = SiteCrawl(fetcher, queue, self._running, partial(self._writer.add, site))
                await crawl.run(kind.entries(site.url, today.date()))
            problem, is_moved = _problem(site, crawl), crawl.new_host is not None
        except SiteError as error:
            problem = Problem("source", site.source, _error_message(error))
            is_moved = isinstance(error, MovedError)
        stored_error = problem.message if problem and (problem.failed or is_moved) else None
        await self._writer.add(site, SiteResult(today, stored_error, is_moved))
        return problem


class SiteCrawl:
    """One crawl of one site: its entry pages, then the pages that are due, then the sweep."""

    def __init__(
        self,
        fetcher: Fetcher,
        queue: PageQueue,
        running: set[PageQueue],
        save: Callable[[PageResult], Awaitable[None]],
    ) -> None:
        self.failures: list[tuple[Page, SiteError]] = []
        self.pages_read = 0
        self.new_host: str | None = None
        self._fetcher, self._queue, self._save = fetcher, queue, save
        self._today, self._running = queue.today, running
        self._failures_in_a_row = 0

    async def run(self, entries: list[Link]) -> None:
        """Raises if the site as a whole cannot be read; a bad page goes into `failures`."""
        for page in self._queue.due_entries(entries):
            await self._read_entry(page)
        for add_pages in (self._queue.add_due, self._queue.add_sweep):
            add_pages()
            await self._read_queue()

    def _reads_wanted(self) -> int:
        """The site with the longest queue finishes last, so the others read fewer pages at once."""
        most = max(queue.waiting for queue in self._running)
        return math.ceil(_READS_AT_ONCE * self._queue.waiting / max(most, 1))

    async def _read_entry(self, page: Page) -> None:
        fetched = await self._fetcher.fetch(page, self._today)
        host = urlsplit(fetched.response.url).netloc
        if host != urlsplit(page.link.url).netloc:
            self.new_host = host
        if fetched.document and page.link.every_crawl and self._lists_nothing(fetched):
            raise UnrecognisedError(f"{page.link.url} no longer lists any incident")
        await self._save(self._record_success(page, fetched))

    def _lists_nothing(self, fetched: FetchedPage) -> bool:
        if fetched.incidents or any(link.holds == "incidents" for link in fetched.links):
            return False
        return self._queue.incidents_within(_RECENT) >= _FEWEST_RECENT

    async def _read_queue(self) -> None:
        reads: set[asyncio.Task[None]] = set()
        self._running.add(self._queue)
        try:
            while self._queue.waiting or reads:
                while len(reads) < self._reads_wanted():
                    reads.add(asyncio.create_task(self._read(self._queue.pop())))
                done, reads = await asyncio.wait(reads, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
                if self._failures_in_a_row >= _FAILURES_TO_GIVE_UP:
                    raise self.failures[-1][1]
        finally:
            self._running.remove(self._queue)
            for task in reads:
                task.cancel()

    async def _read(self, page: Page) -> None:
        try:
            result = self._record_success(page, await self._fetcher.fetch(page, self._today))
        except SiteError as error:
            result = self._record_failure(page, error)
        await self._save(result)

    def _record_success(self, page: Page, fetched: FetchedPage) -> PageResult:
        self._failures_in_a_row = 0
        self.pages_read += page.link.holds != "links"
        page = replace(page, read_as=page.link.fingerprint, failures=0)
        document = fetched.document
        if document is None:
            return PageResult([self._queue.mark_tried(page)])
        incidents = tuple(filter(self._is_in_range, fetched.incidents))
        document_hash = text_hash(document.body)
        is_new = document_hash != page.document_hash
        page = replace(
            page,
            # What `since` left out is still to be fetched by a crawl that reaches further back.
            read_as=page.read_as if len(incidents) == len(fetched.incidents) else None,
            document_hash=document_hash,
            etag=fetched.response.header("ETag"),
            last_modified=fetched.response.header("Last-Modified"),
            watch_until=watch_until(fetched.incidents, self._today),
        )
        pages = [self._queue.mark_tried(page), *self._queue.add_links(fetched.links)]
        return PageResult(pages, document if is_new and fetched.incidents else None, incidents)

    def _record_failure(self, page: Page, error: SiteError) -> PageResult:
        is_missing = isinstance(error, MissingError)
        if is_missing and (page.document_hash or page.failures >= FAILURES_UNTIL_WARNING):
            # The vendor deleted it. What is stored stays, and the sweep still checks the page.
            page = replace(page, read_as=page.link.fingerprint)
        else:
            page = replace(page, read_as=None, failures=page.failures + 1)
            self._failures_in_a_row += page.failures <= FAILURES_UNTIL_WARNING
            self.failures.append((page, error))
        return PageResult([self._queue.mark_tried(page)])

    def _is_in_range(self, incident: Incident) -> bool:
        last = incident.ended_at or incident.started_at
        return incident.is_open or self._queue.is_wanted(last.date() if last else None)


def _problem(site: StatusSite, crawl: SiteCrawl) -> Problem | None:
    if crawl.failures:
        _, error = min(crawl.failures, key=lambda failure: failure[0].failures)
        count = len(crawl.failures)
        message = f"{count} page{'s' * (count > 1)} could not be read, to be tried again. "
        failed = not crawl.pages_read or any(
            page.link.holds != "incidents"
            or (page.failures <= FAILURES_UNTIL_WARNING and not isinstance(error, MissingError))
            for page, error in crawl.failures
        )
        return Problem("source", site.source, message + _error_message(error), failed)
    if crawl.new_host:
        message = f"{site.url} has moved to {crawl.new_host}. Change its address in cloudir.toml."
        return Problem("source", site.source, message, failed=False)
    return None


def _error_message(error: SiteError) -> str:
    return f"{error}. {error.advice}. Stored incidents are kept."

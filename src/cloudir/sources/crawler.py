"""Crawl any number of sites side by side, and report each one's problem, if it has one."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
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
from cloudir.sources.storage import (
    BatchWriter,
    PageResult,
    SiteResult,
    StatusSite,
    crawled_sources,
    last_starts,
    start_crawl,
    stored_pages,
)
from cloudir.store.live import Store

_FAILURES_TO_GIVE_UP = 20
# More than the host allows, so that the next request goes out while the last page is parsed.
_READS_AT_ONCE = CONNECTIONS_PER_HOST + 2
# An empty listing is an error if at least this many incidents of the last month are known.
_RECENT, _FEWEST_RECENT = timedelta(days=30), 3
# Other sites make way for a site only while it has answered within this many seconds.
_STALLED_SECONDS = 0.5


class Crawler:
    """What the sites of one crawl share: the HTTP client, and the one writer to the store."""

    def __init__(self, settings: Settings, sources: list[str]) -> None:
        self._settings, self._store = settings, Store(settings.home)
        self._sources = crawled_sources(settings)
        start_crawl(self._store, self._sources, sources)
        self._began = self._store.advance()
        self.sites = [
            StatusSite(name, url) for name in sources for url in self._sources[name].sites
        ]
        self._pages = stored_pages(self._store, sources)
        self._last_starts = last_starts(self._store, _FEWEST_RECENT)
        self._answered: dict[PageQueue, float] = {}

    async def __aenter__(self) -> Self:
        self._client = HttpClient(self._settings.crawl, self._settings.mirror)
        self._writer = BatchWriter(self._store)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(self._client.aclose(), self._writer.finish())

    async def crawl(self, site: StatusSite, since: date | None) -> list[Problem]:
        source = self._sources[site.source]
        kind, queue, gap = load_kind(source.sites[site.url]), None, None
        entries = kind.entries(site.url, datetime.now(UTC).date())
        try:
            today = await self._client.site_date(entries[0].url)
            queue = PageQueue(self._pages.pop(site, []), today, since, self._began)
            save = partial(self._writer.add, site)
            fetcher = Fetcher(kind, self._client, "first" if source.browser else "fallback")
            async with aclosing(fetcher):
                crawl = SiteCrawl(fetcher, queue, self._answered, save)
                await crawl.run(kind.entries(site.url, today.date()), self._last_starts[site])
            problem, is_moved = _problem(site, crawl), crawl.new_host is not None
            gap = crawl.gap and f"{site.url} {crawl.gap}"
        except SiteError as error:
            # An archive, which has no page that is read every crawl, is expected to go one day.
            is_archive = not any(link.every_crawl for link in entries)
            failed = not (is_archive and isinstance(error, MissingError))
            problem = Problem("source", site.source, _error_message(error), failed)
            is_moved = failed and isinstance(error, MovedError)
        stored_error = problem.message if problem and (problem.failed or is_moved) else None
        site_date = queue.site_date if queue else None
        await self._writer.add(site, SiteResult(site_date, stored_error, is_moved, gap))
        warning = Problem("source", site.source, gap, failed=False) if gap else None
        return [each for each in (problem, warning) if each]


class SiteCrawl:
    """One crawl of one site: its entry pages, then the pages that are due, then the sweep."""

    def __init__(
        self,
        fetcher: Fetcher,
        queue: PageQueue,
        answered: dict[PageQueue, float],
        save: Callable[[PageResult], Awaitable[None]],
    ) -> None:
        self.failures: list[tuple[Page, SiteError]] = []
        self.pages_read = 0
        self.new_host: str | None = None
        self.gap: str | None = None
        self._fetcher, self._queue, self._save = fetcher, queue, save
        self._answered = answered
        self._failures_in_a_row = 0

    async def run(self, entries: list[Link], last_starts: Sequence[datetime]) -> None:
        """Raises if the site as a whole cannot be read; a bad page goes into `failures`."""
        today = self._queue.today
        recent = sum(today - _RECENT <= start <= today for start in last_starts)
        for page in self._queue.due_entries(entries):
            await self._read_entry(page, may_be_empty=recent < _FEWEST_RECENT)
        for add_pages in (self._queue.add_due, self._queue.add_sweep):
            add_pages()
            await self._read_queue()

    def _reads_wanted(self) -> int:
        """The site with the longest queue finishes last, so the others read fewer pages at once."""
        since = time.monotonic() - _STALLED_SECONDS
        others = (queue.waiting for queue, answered in self._answered.items() if answered > since)
        most = max(1, self._queue.waiting, *others)
        return math.ceil(_READS_AT_ONCE * self._queue.waiting / most)

    async def _read_entry(self, page: Page, may_be_empty: bool) -> None:
        fetched = await self._fetcher.fetch(page, self._queue.today)
        host = urlsplit(fetched.response.url).netloc
        if host != urlsplit(page.link.url).netloc:
            self.new_host = host
        if fetched.document and page.link.every_crawl:
            lists_some = fetched.incidents or any(
                link.holds == "incidents" for link in fetched.links
            )
            if not (lists_some or may_be_empty):
                raise UnrecognisedError(f"{page.link.url} no longer lists any incident")
            self.gap = _gap(page, fetched) or self.gap
        await self._save(self._record_success(page, fetched))

    async def _read_queue(self) -> None:
        reads: set[asyncio.Task[None]] = set()
        try:
            while self._queue.waiting or reads:
                while len(reads) < self._reads_wanted():
                    reads.add(asyncio.create_task(self._read(self._queue.pop())))
                done, reads = await asyncio.wait(reads, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
                if self._failures_in_a_row >= _FAILURES_TO_GIVE_UP:
                    raise self.failures[-1][1]
        finally:
            self._answered.pop(self._queue, None)
            for task in reads:
                task.cancel()

    async def _read(self, page: Page) -> None:
        try:
            result = self._record_success(page, await self._fetcher.fetch(page, self._queue.today))
        except SiteError as error:
            result = self._record_failure(page, error)
        await self._save(result)

    def _record_success(self, page: Page, fetched: FetchedPage) -> PageResult:
        self._failures_in_a_row, self._answered[self._queue] = 0, time.monotonic()
        self.pages_read += page.link.holds != "links"
        read_on = self._queue.note_date(fetched.response.date)
        page = replace(page, read_as=page.link.fingerprint, failures=0, site_date=read_on)
        document = fetched.document
        if document is None:
            return PageResult([self._queue.mark_tried(page)])
        incidents = tuple(filter(self._is_in_range, fetched.incidents))
        document_hash = text_hash(document.body)
        is_new = document_hash != page.document_hash
        until = watch_until(fetched.incidents, read_on)
        # By a date that is far behind, the watch would be over. So the page is parsed again.
        is_misdated = until and any(
            each.ended_at and each.ended_at > until and not each.is_maintenance
            for each in incidents
        )
        page = replace(
            page,
            # What `since` left out is still to be fetched by a crawl that reaches further back.
            read_as=page.read_as if len(incidents) == len(fetched.incidents) else None,
            document_hash=document_hash,
            etag=None if is_misdated else fetched.response.header("ETag"),
            last_modified=None if is_misdated else fetched.response.header("Last-Modified"),
            watch_until=until,
            incident_ids=[incident.incident_id for incident in incidents],
        )
        pages = [self._queue.mark_tried(page), *self._queue.add_links(fetched.links)]
        return PageResult(pages, document if is_new and fetched.incidents else None, incidents)

    def _record_failure(self, page: Page, error: SiteError) -> PageResult:
        is_missing = isinstance(error, MissingError)
        if is_missing and (page.document_hash or page.failures >= FAILURES_UNTIL_WARNING):
            # The vendor deleted it. What is stored stays, and the sweep still checks the page.
            today = self._queue.today
            page = replace(page, read_as=page.link.fingerprint, incident_ids=[], site_date=today)
        else:
            page = replace(page, read_as=None, failures=page.failures + 1)
            self._failures_in_a_row += page.failures <= FAILURES_UNTIL_WARNING
            self.failures.append((page, error))
        return PageResult([self._queue.mark_tried(page)])

    def _is_in_range(self, incident: Incident) -> bool:
        last = incident.ended_at or incident.started_at
        return incident.is_open or self._queue.is_wanted(last.date() if last else None)


def _gap(page: Page, fetched: FetchedPage) -> str | None:
    """The days between two reads of a page that had incidents, if it now shows only later ones."""
    starts = [incident.started_at for incident in fetched.incidents if incident.started_at]
    last_read = page.watch_until and page.site_date
    if fetched.links or not (starts and last_read and last_read < min(starts)):
        return None
    return (
        f"shows only its newest incidents, so there is a gap: any from {last_read:%Y-%m-%d} to "
        f"{min(starts):%Y-%m-%d} were missed. Crawl it more often."
    )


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
    return f"{error.with_advice()} Stored incidents are kept."

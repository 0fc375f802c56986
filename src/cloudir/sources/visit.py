"""One crawl of one site: its entry pages, then all that is due, then a share of the rest."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from urllib.parse import urlsplit

from cloudir.records import Incident, text_hash
from cloudir.sources.failures import MissingError, SiteError, UnrecognisedError
from cloudir.sources.frontier import Frontier
from cloudir.sources.hosts import CONNECTIONS_PER_HOST
from cloudir.sources.kind import Document, Link
from cloudir.sources.pages import PATIENCE, Page, watch_until
from cloudir.sources.reader import Reader, Reading

_FAILURES_TO_GIVE_UP = 20
# More than the host allows, so that the next request goes out while the last page is parsed.
_READS_AT_ONCE = CONNECTIONS_PER_HOST + 2
# A listing that shows none of this many incidents of the last month has stopped listing.
_RECENT, _ENOUGH_TO_TELL = timedelta(days=30), 3


@dataclass(frozen=True)
class Findings:
    """What one page added. It is saved as a whole, so a crash never loses a listing's links."""

    pages: list[Page]
    document: Document | None = None
    incidents: tuple[Incident, ...] = ()


class Visit:
    def __init__(
        self,
        reader: Reader,
        frontier: Frontier,
        running: set[Frontier],
        deliver: Callable[[Findings], Awaitable[None]],
    ) -> None:
        self.troubles: list[tuple[Page, SiteError]] = []
        self.pages_read = 0
        self.new_host: str | None = None
        self._reader, self._frontier, self._deliver = reader, frontier, deliver
        self._today, self._running = frontier.today, running
        self._failures_in_a_row = 0

    async def run(self, entries: list[Link]) -> None:
        """Raises if the site as a whole cannot be read; single pages end in `troubles`."""
        for page in self._frontier.due_entries(entries):
            await self._enter(page)
        for queue_more in (self._frontier.queue_due, self._frontier.queue_sweep):
            queue_more()
            await self._drain()

    def _reads_wanted(self) -> int:
        """The site with most left sets the length of a crawl, so the others leave it the CPU."""
        most = max(frontier.waiting for frontier in self._running)
        return math.ceil(_READS_AT_ONCE * self._frontier.waiting / max(most, 1))

    async def _enter(self, page: Page) -> None:
        reading = await self._reader.read(page, self._today)
        host = urlsplit(reading.reply.url).netloc
        if host != urlsplit(page.link.url).netloc:
            self.new_host = host
        if reading.document and page.link.every_crawl and self._lists_nothing(reading):
            raise UnrecognisedError(f"{page.link.url} no longer lists any incident")
        await self._deliver(self._take(page, reading))

    def _lists_nothing(self, reading: Reading) -> bool:
        if reading.incidents or any(link.holds == "incidents" for link in reading.links):
            return False
        return self._frontier.incidents_within(_RECENT) >= _ENOUGH_TO_TELL

    async def _drain(self) -> None:
        reads: set[asyncio.Task[None]] = set()
        self._running.add(self._frontier)
        try:
            while self._frontier.waiting or reads:
                while len(reads) < self._reads_wanted():
                    reads.add(asyncio.create_task(self._read(self._frontier.take())))
                done, reads = await asyncio.wait(reads, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*done)
                if self._failures_in_a_row >= _FAILURES_TO_GIVE_UP:
                    raise self.troubles[-1][1]
        finally:
            self._running.remove(self._frontier)
            for task in reads:
                task.cancel()

    async def _read(self, page: Page) -> None:
        try:
            findings = self._take(page, await self._reader.read(page, self._today))
        except SiteError as error:
            findings = self._fail(page, error)
        await self._deliver(findings)

    def _take(self, page: Page, reading: Reading) -> Findings:
        self._failures_in_a_row = 0
        self.pages_read += page.link.holds != "links"
        page = replace(page, read_as=page.link.fingerprint, failures=0)
        document = reading.document
        if document is None:
            return Findings([self._frontier.tried(page)])
        incidents = tuple(filter(self._is_in_range, reading.incidents))
        document_hash = text_hash(document.body)
        is_new = document_hash != page.document_hash
        page = replace(
            page,
            # What `since` left out is still to be fetched by a crawl that reaches further back.
            read_as=page.read_as if len(incidents) == len(reading.incidents) else None,
            document_hash=document_hash,
            etag=reading.reply.header("ETag"),
            last_modified=reading.reply.header("Last-Modified"),
            watch_until=watch_until(reading.incidents, self._today),
        )
        pages = [self._frontier.tried(page), *self._frontier.note(reading.links)]
        return Findings(pages, document if is_new and reading.incidents else None, incidents)

    def _fail(self, page: Page, error: SiteError) -> Findings:
        is_missing = isinstance(error, MissingError)
        if is_missing and (page.document_hash or page.failures >= PATIENCE):
            # The vendor deleted it. What is stored stays, and the sweep looks in now and then.
            return Findings([self._frontier.tried(replace(page, read_as=page.link.fingerprint))])
        page = replace(page, read_as=None, failures=page.failures + 1)
        self._failures_in_a_row += page.failures <= PATIENCE
        self.troubles.append((page, error))
        return Findings([self._frontier.tried(page)])

    def _is_in_range(self, incident: Incident) -> bool:
        last = incident.ended_at or incident.started_at
        return incident.is_open or self._frontier.is_wanted(last.date() if last else None)

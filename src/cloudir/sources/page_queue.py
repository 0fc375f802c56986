"""A site's known pages: which are due, and the order in which a crawl reads them, once each."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from cloudir.records import Incident
from cloudir.sources.kind import Link

# A postmortem does not change the listing, so a page is reread this long after its last update.
WATCH_PERIOD = timedelta(days=60)
# A page that fails this many crawls in a row is only a warning from then on.
FAILURES_UNTIL_WARNING = 3
# The sweep rereads a few pages that are not due in each crawl, and all in this many.
CRAWLS_PER_SWEEP = 90


@dataclass(frozen=True)
class Page:
    link: Link
    # The link's fingerprint when the page was last read; None makes the page pending.
    read_as: str | None = None
    document_hash: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    watch_until: datetime | None = None
    site_date: datetime | None = None
    # The store's time at the start of the crawl that last tried it.
    tried_at: datetime | None = None
    failures: int = 0
    # The incidents that it held when it was last read.
    incident_ids: Sequence[str] = ()

    @property
    def is_pending(self) -> bool:
        return self.read_as != self.link.fingerprint

    def is_due(self, today: datetime) -> bool:
        """A watch ends once a read has seen its last day, unless that read's date was wrong."""
        read_on = self.site_date and min(self.site_date, today)
        is_watched = self.watch_until and read_on and read_on < self.watch_until
        return self.is_pending or self.link.every_crawl or bool(is_watched)

    @property
    def conditions(self) -> dict[str, str]:
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and not self.is_pending}

    @property
    def priority(self) -> tuple[int, bool, int, str]:
        """Listings go first, since they lead to more; pages that keep failing go last."""
        newest_first = -(self.link.day or date.max).toordinal()
        return self.failures, self.link.holds == "incidents", newest_first, self.link.url


def watch_until(incidents: Sequence[Incident], today: datetime) -> datetime | None:
    times = [update.posted_at for each in incidents for update in each.updates if update.posted_at]
    if any(incident.is_open for incident in incidents):
        times.append(today)
    return min(max(times), today) + WATCH_PERIOD if times else None


class PageQueue:
    def __init__(
        self, pages: Iterable[Page], today: datetime, since: date | None, began: datetime
    ) -> None:
        """`today` is a guess, until a page gives its date. `began` is the store's time."""
        self._guess, self._since, self._began = today, since, began
        self.site_date: datetime | None = None
        self._pages = {page.link.url: page for page in pages}
        self._queue: list[tuple[int, bool, int, str]] = []
        self._queued: set[str] = set()

    @property
    def today(self) -> datetime:
        return self.site_date or self._guess

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def due_entries(self, entries: Sequence[Link]) -> list[Page]:
        """Entry pages are read before the queue, because the site fails if one of them does."""
        self._queued.update(link.url for link in entries)
        self.add_links(entries)
        due = [page for link in entries if (page := self._pages[link.url]).is_due(self.today)]
        self._queued = {page.link.url for page in due}
        return due

    def add_due(self) -> None:
        for page in self._pages.values():
            if page.is_due(self.today):
                self._enqueue(page)

    def add_sweep(self) -> None:
        rest = sorted(
            (page.tried_at, url)
            for url, page in self._pages.items()
            if page.tried_at and url not in self._queued and self.is_wanted(page.link.day)
        )
        for _, url in rest[: math.ceil(len(self._pages) / CRAWLS_PER_SWEEP)]:
            self._enqueue(self._pages[url])

    def pop(self) -> Page:
        *_, url = heapq.heappop(self._queue)
        return self._pages[url]

    def add_links(self, links: Iterable[Link]) -> list[Page]:
        """Queue what the links make due, and return the pages that they changed."""
        changed = []
        for link in links:
            known = self._pages.get(link.url)
            # A link with no fingerprint says that the page exists, and nothing new about it.
            if known and (known.link == link or (known.link.fingerprint and not link.fingerprint)):
                continue
            page = self._pages[link.url] = replace(known, link=link) if known else Page(link)
            changed.append(page)
            if page.is_due(self.today):
                self._enqueue(page)
        return changed

    def note_date(self, given: datetime | None) -> datetime:
        """A page's date. The site's is the latest of them, since a cache only makes one earlier."""
        read_on = given or self.today
        self.site_date = max(read_on, self.site_date or read_on)
        return read_on

    def mark_tried(self, page: Page) -> Page:
        link = self._pages[page.link.url].link  # a listing may have changed it meanwhile
        page = replace(page, link=link, tried_at=self._began)
        self._pages[link.url] = page
        return page

    def is_wanted(self, day: date | None) -> bool:
        return day is None or self._since is None or day >= self._since

    def _enqueue(self, page: Page) -> None:
        if page.link.url not in self._queued and self.is_wanted(page.link.day):
            self._queued.add(page.link.url)
            heapq.heappush(self._queue, page.priority)

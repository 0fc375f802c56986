"""A site's known pages, and the order in which one crawl reads them, each at most once."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from cloudir.sources.kind import Link
from cloudir.sources.pages import Page

# Each crawl rereads the longest unread share of the settled pages, so all in this many crawls.
CRAWLS_PER_SWEEP = 90


class Frontier:
    def __init__(self, pages: Iterable[Page], today: datetime, since: date | None) -> None:
        self.today, self._since = today, since
        self._pages = {page.link.url: page for page in pages}
        self._queue: list[tuple[int, bool, int, str]] = []
        self._queued: set[str] = set()

    @property
    def waiting(self) -> int:
        return len(self._queue)

    def due_entries(self, entries: Sequence[Link]) -> list[Page]:
        """They are read apart from the queue, because without them the site has failed."""
        self._queued.update(link.url for link in entries)
        self.note(entries)
        due = [page for link in entries if (page := self._pages[link.url]).is_due]
        self._queued = {page.link.url for page in due}
        return due

    def queue_due(self) -> None:
        for page in self._pages.values():
            if page.is_due:
                self._enqueue(page)

    def queue_sweep(self) -> None:
        rest = sorted(
            (page.tried_at, url)
            for url, page in self._pages.items()
            if page.tried_at and url not in self._queued and self.is_wanted(page.link.day)
        )
        for _, url in rest[: math.ceil(len(self._pages) / CRAWLS_PER_SWEEP)]:
            self._enqueue(self._pages[url])

    def take(self) -> Page:
        *_, url = heapq.heappop(self._queue)
        return self._pages[url]

    def note(self, links: Iterable[Link]) -> list[Page]:
        """Queue what the links make due, and return the pages that they changed."""
        changed = []
        for link in links:
            known = self._pages.get(link.url)
            # A link with no fingerprint says that the page exists, and nothing new about it.
            if known and (known.link == link or (known.link.fingerprint and not link.fingerprint)):
                continue
            page = self._pages[link.url] = replace(known, link=link) if known else Page(link)
            changed.append(page)
            if page.is_due:
                self._enqueue(page)
        return changed

    def tried(self, page: Page) -> Page:
        link = self._pages[page.link.url].link  # a listing may have changed it meanwhile
        page = replace(page, link=link, site_date=self.today, tried_at=datetime.now(UTC))
        self._pages[link.url] = page
        return page

    def is_wanted(self, day: date | None) -> bool:
        return day is None or self._since is None or day >= self._since

    def incidents_within(self, span: timedelta) -> int:
        today = self.today.date()
        days = (page.link.day for page in self._pages.values() if page.link.holds == "incidents")
        return sum(today - span <= day <= today for day in days if day)

    def _enqueue(self, page: Page) -> None:
        if page.link.url not in self._queued and self.is_wanted(page.link.day):
            self._queued.add(page.link.url)
            heapq.heappush(self._queue, page.urgency)

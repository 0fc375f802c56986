"""Crawl any number of sites side by side, and say how each went."""

import asyncio
from contextlib import aclosing
from datetime import date
from functools import partial
from typing import Self

from cloudir.errors import Problem
from cloudir.settings import Settings
from cloudir.sources import storage
from cloudir.sources.failures import MissingError, MovedError, SiteError
from cloudir.sources.frontier import Frontier
from cloudir.sources.kind import load_kind
from cloudir.sources.pages import PATIENCE
from cloudir.sources.reader import Reader
from cloudir.sources.saver import Saver
from cloudir.sources.storage import Outcome, Site
from cloudir.sources.visit import Visit
from cloudir.sources.web import Web
from cloudir.store.live import Store


class Crawler:
    """What the sites of one crawl share: the hosts' turns, and the one writer to the store."""

    def __init__(self, settings: Settings, sources: list[str]) -> None:
        self._settings, store = settings, Store(settings.home)
        self._pages = storage.open_crawl(store, settings.sources, sources)
        self._saver = Saver(partial(storage.save, store))
        self._running: set[Frontier] = set()

    async def __aenter__(self) -> Self:
        self._web = Web(self._settings.crawl, self._settings.mirror)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(self._web.close(), self._saver.finish())

    async def crawl(self, site: Site, since: date | None) -> Problem | None:
        entry = self._settings.sources[site.source]
        kind, today = load_kind(entry.kind), None
        try:
            today = await self._web.site_date(site.url)
            frontier = Frontier(self._pages.pop(site, []), today, since)
            async with aclosing(Reader(kind, self._web, entry.browser)) as reader:
                visit = Visit(reader, frontier, self._running, partial(self._saver.add, site))
                await visit.run(kind.entries(site.url, today.date()))
            problem, is_moved = _verdict(site, visit), visit.new_host is not None
        except SiteError as error:
            problem = Problem("source", site.source, _told(error))
            is_moved = isinstance(error, MovedError)
        lasting = problem.message if problem and (problem.failed or is_moved) else None
        await self._saver.add(site, Outcome(today, lasting, is_moved))
        return problem


def _verdict(site: Site, visit: Visit) -> Problem | None:
    if visit.troubles:
        _, error = min(visit.troubles, key=lambda trouble: trouble[0].failures)
        count = len(visit.troubles)
        message = f"{count} page{'s' * (count > 1)} could not be read, to be tried again. "
        failed = not visit.pages_read or any(
            page.link.holds != "incidents"
            or (page.failures <= PATIENCE and not isinstance(error, MissingError))
            for page, error in visit.troubles
        )
        return Problem("source", site.source, message + _told(error), failed)
    if visit.new_host:
        message = f"{site.url} has moved to {visit.new_host}. Change its address in cloudir.toml."
        return Problem("source", site.source, message, failed=False)
    return None


def _told(error: SiteError) -> str:
    return f"{error}. {error.advice}. Stored incidents are kept."

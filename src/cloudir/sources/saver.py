"""Save findings in batches while the fetching goes on. A crash loses at most two batches."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence

from cloudir.sources.storage import Entry, Outcome, Site
from cloudir.sources.visit import Findings

_log = logging.getLogger(__name__)
_BATCH = 150
_SECONDS_BETWEEN_SAVES = 10


class Saver:
    def __init__(self, save: Callable[[Sequence[Entry]], None]) -> None:
        self._save = save
        self._waiting: list[Entry] = []
        self._saving: asyncio.Task[None] | None = None
        self._last_save = self._last_line = time.monotonic()
        self._pages = 0

    async def add(self, site: Site, news: Findings | Outcome) -> None:
        self._waiting.append((site, news))
        self._count(news)
        if self._is_time():
            await self._saved()
            if self._is_time():  # unless another page's turn came first
                self._start()

    async def finish(self) -> None:
        await self._saved()
        if self._waiting:
            self._start()
            await self._saved()

    def _is_time(self) -> bool:
        is_late = time.monotonic() - self._last_save > _SECONDS_BETWEEN_SAVES
        return len(self._waiting) >= (1 if is_late else _BATCH)

    def _start(self) -> None:
        batch, self._waiting, self._last_save = self._waiting, [], time.monotonic()
        self._saving = asyncio.create_task(asyncio.to_thread(self._save, batch))

    async def _saved(self) -> None:
        while saving := self._saving:
            await asyncio.shield(saving)  # a site that gives up must not cancel the others' save
            if saving is self._saving:
                self._saving = None

    def _count(self, news: Findings | Outcome) -> None:
        self._pages += isinstance(news, Findings)
        if time.monotonic() - self._last_line > _SECONDS_BETWEEN_SAVES:
            self._last_line = time.monotonic()
            _log.info("Fetching: %s pages read", f"{self._pages:,}")

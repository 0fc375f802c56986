"""Manners towards one host, shared by every source that lives on it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cloudir.sources.failures import SiteError

CONNECTIONS_PER_HOST = 4
# A little over half a second, so that no second holds three requests.
SECONDS_BETWEEN_REQUESTS = 0.52
_LONGEST_WAIT = 300


class Host:
    def __init__(self, name: str, is_paced: bool) -> None:
        self._name, self._is_paced = name, is_paced
        self._slots = asyncio.Semaphore(CONNECTIONS_PER_HOST)
        self._not_before = 0.0
        self.spacing = SECONDS_BETWEEN_REQUESTS if is_paced else 0.0

    def slow_to(self, seconds: float) -> None:
        if self._is_paced:
            self.spacing = max(self.spacing, seconds)

    def pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._slots:
            while (wait := self._not_before - time.monotonic()) > 0:
                if wait > _LONGEST_WAIT:
                    raise SiteError(f"{self._name} asks for a pause of {wait / 60:.0f} minutes")
                await asyncio.sleep(wait)
            self.pause(self.spacing)
            yield

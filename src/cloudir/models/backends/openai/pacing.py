"""What holds calls back: the server's throttling, and the budget."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cloudir.models.budget import BudgetSpentError


class Throttle:
    """Calls at once: halved when the server throttles, and one more for each round that passes."""

    def __init__(self, most: int) -> None:
        self._most, self._limit, self._busy = most, float(most), 0
        self._resume_at = 0.0
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._freed:
            await self._freed.wait_for(lambda: self._busy < int(self._limit))
            self._busy += 1
        try:
            while (seconds := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(seconds)
            yield
            self._limit = min(self._most, self._limit + 1 / self._limit)
        finally:
            self._busy -= 1
            async with self._freed:
                self._freed.notify_all()

    def back_off(self, seconds: float) -> None:
        now = time.monotonic()
        if now >= self._resume_at:  # calls that were throttled together count once
            self._limit = max(1, self._limit / 2)
        self._resume_at = max(self._resume_at, now + seconds)


class Purse:
    """A request starts, in its turn, once the most that it can cost is set aside."""

    def __init__(self, dollars: float) -> None:
        self._left = dollars
        self._held: list[float] = []
        self._is_shut = False
        self._turn, self._released = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def holding(self, dollars: float) -> AsyncIterator[None]:
        async with self._turn:
            while self._is_shut or dollars > self._left - sum(self._held):
                if not self._held:
                    self._is_shut = True  # or an older, cheaper request would pass this one
                    raise BudgetSpentError
                self._released.clear()
                await self._released.wait()
            self._held.append(dollars)
        try:
            yield
        finally:
            self._held.remove(dollars)
            self._released.set()

    def spend(self, dollars: float) -> None:
        self._left -= dollars

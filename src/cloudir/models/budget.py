"""What requests cost, and how much a run may still spend."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cloudir.errors import CloudirError
from cloudir.models.request import Request, Usage
from cloudir.settings.models import ModelSettings


class BudgetSpentError(CloudirError):
    """The next request might cost more than is left."""


class Budget:
    """One run's dollars. A workload reserves its allowance here, and releases the unspent."""

    def __init__(self, dollars: float, run: str | None = None) -> None:
        self.dollars, self.run = dollars, run
        self._free, self._lock = dollars, threading.Lock()

    def reserve(self, wanted: float) -> float:
        with self._lock:
            granted = max(0.0, min(wanted, self._free))
            self._free -= granted
        return granted

    def release(self, unspent: float) -> None:
        with self._lock:
            self._free += unspent


class Allowance:
    """A workload's dollars. Requests start in order, each once its greatest cost is reserved."""

    def __init__(self, dollars: float) -> None:
        self._left = dollars
        self._held: list[float] = []
        self._is_spent = False
        self._turn, self._released = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def reserve(self, dollars: float) -> AsyncIterator[None]:
        async with self._turn:
            while self._is_spent or dollars > self._left - sum(self._held):
                if not self._held:
                    self._is_spent = True  # or an older, cheaper request would pass this one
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


def dollars(model: ModelSettings, usage: Usage) -> float:
    if not (prices := model.prices):
        return 0.0
    cached_price = prices.input if prices.cached is None else prices.cached
    return (
        (usage.prompt_tokens - usage.cached_tokens) * prices.input
        + usage.cached_tokens * cached_price
        + usage.completion_tokens * prices.output
    ) / 1e6


def calls_needed(request: Request, samples_per_call: int) -> int:
    return -(-(request.sampling.samples - len(request.answers)) // samples_per_call)


def greatest_usage(model: ModelSettings, request: Request, samples_per_call: int) -> Usage:
    """If nothing is cached and every answer runs to its cap."""
    missing = request.sampling.samples - len(request.answers)
    return Usage(
        request.prompt_tokens * calls_needed(request, samples_per_call),
        0,
        missing * (request.sampling.max_tokens + model.thinking_tokens),
    )


def greatest_cost(model: ModelSettings, request: Request) -> float:
    """At worst the server ignores `n`, and reads the prompt again for each answer."""
    return dollars(model, greatest_usage(model, request, samples_per_call=1))

"""A run's dollars: divided into the models' shares, from which each request reserves its cost."""

import asyncio
import heapq
import threading
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from cloudir.errors import CloudirError
from cloudir.models.prices import ROUNDING

# Some servers bill thinking beyond the cap. Until a first bill shows whether this one does, a
# request starts beside others only if they could all cost this many times their greatest cost.
_CAUTION = 10


class BudgetSpentError(CloudirError):
    """The next request might cost more than is left."""


@dataclass
class Share:
    """The requests that a model may send now, each with its greatest cost, and their dollars."""

    requests: dict[str, float] = field(default_factory=dict)
    dollars: float = 0.0


@dataclass
class _Account:
    waiting: dict[str, float]
    held: float = 0.0
    rate: float = 1.0  # what its last requests cost, as a part of their greatest cost


class Budget:
    """Models that are asked side by side get about equally far through the same items.

    Each takes a share, spends it and settles. Answers mostly cost far less than they might, so
    what is left is divided again, by what each model's answers really cost.
    """

    def __init__(self, dollars: float, run: str | None = None) -> None:
        self.dollars, self.run = dollars, run
        self._free, self._changed = dollars, threading.Condition()
        self._accounts: dict[str, _Account] = {}
        self._places: dict[str, int] = {}

    def set_order(self, places: Mapping[str, int]) -> None:
        """For each request, its item's place among the items. The first are paid for first."""
        with self._changed:
            self._places.update(places)

    def expect(self, name: str, costs: Mapping[str, float]) -> None:
        """Keep a part for a model's requests, given with their greatest costs, until it leaves."""
        with self._changed:
            unspent = self._free + sum(account.held for account in self._accounts.values())
            # One model that is too dear for the whole budget must not stop the others.
            is_affordable = next(iter(costs.values()), 0) <= unspent
            self._accounts[name] = _Account(dict(costs) if is_affordable else {})
            self._changed.notify_all()

    def take(self, name: str, each_second: Callable[[], None]) -> Share | None:
        """Waits while other models may still give some back. None when there will be no more."""
        while True:
            with self._changed:
                account, shares = self._accounts[name], self._divide()
                if share := shares.get(name):
                    self._free, account.held = self._free - share.dollars, share.dollars
                    for key in share.requests:
                        del account.waiting[key]
                    return share
                if not shares and not any(each.held for each in self._accounts.values()):
                    for each in self._accounts.values():
                        each.waiting.clear()  # or a cheap model would run ahead on the last cents
                if not account.waiting:
                    self._changed.notify_all()
                    return None
                self._changed.wait(timeout=1)
            each_second()

    def settle(self, name: str, share: Share, spent: float, unsent: Collection[str]) -> None:
        with self._changed:
            account = self._accounts[name]
            again = {key: cost for key, cost in share.requests.items() if key in unsent}
            if spent and (most := sum(share.requests.values()) - sum(again.values())) > 0:
                account.rate = spent / most
            self._free, account.held = self._free + share.dollars - spent, 0.0
            account.waiting = again | account.waiting
            self._changed.notify_all()

    def leave(self, name: str) -> None:
        with self._changed:
            self._accounts.pop(name, None)
            self._changed.notify_all()

    def _divide(self) -> dict[str, Share]:
        """Go through all the waiting requests, item by item, as far as the free dollars reach."""
        accounts = {name: each for name, each in self._accounts.items() if each.waiting}
        if len(accounts) == 1 and not any(each.held for each in self._accounts.values()):
            [(name, account)] = accounts.items()
            is_affordable = (
                next(iter(account.waiting.values())) * max(1, account.rate) <= self._free
            )
            return {name: Share(dict(account.waiting), self._free)} if is_affordable else {}
        queues = [
            [(self._places.get(key, 0), name, key, cost) for key, cost in account.waiting.items()]
            for name, account in accounts.items()
        ]
        shares: dict[str, Share] = {}
        likely, total = dict.fromkeys(accounts, 0.0), 0.0
        for _, name, key, cost in heapq.merge(*queues, key=lambda each: each[0]):
            share, rate = shares.get(name, Share()), accounts[name].rate
            # A request starts only if its greatest cost is left after those before it.
            needed = max(share.dollars, likely[name] + cost * max(1, rate))
            if (total := total + needed - share.dollars) > self._free:
                return shares
            shares[name], share.dollars, share.requests[key] = share, needed, cost
            likely[name] += cost * rate
        for share in shares.values():  # there is more than enough
            share.dollars *= self._free / total if total else 1
        return shares


class Allowance:
    """A workload's dollars. Requests start in order, each once its greatest cost is reserved."""

    def __init__(self, dollars: float) -> None:
        self._left = dollars + ROUNDING
        self._held: list[float] = []
        self._overrun = 1.0
        self._is_spent = self._has_bill = False
        self._turn, self._released = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def reserve(self, most: float) -> AsyncIterator[Callable[[float], None]]:
        """Gives the function that counts what each of the request's calls cost."""
        async with self._turn:
            while self._is_spent or not self._covers(most):
                if not self._held:
                    self._is_spent = True  # or an older, cheaper request would pass this one
                    raise BudgetSpentError
                self._released.clear()
                await self._released.wait()
            self._held.append(most)
        spent = 0.0

        def spend(dollars: float) -> None:
            nonlocal spent
            spent, self._left = spent + dollars, self._left - dollars
            if most:
                self._overrun = max(self._overrun, spent / most)

        try:
            yield spend
        finally:
            self._has_bill = self._has_bill or spent > 0
            self._held.remove(most)
            self._released.set()

    def _covers(self, most: float) -> bool:
        caution = _CAUTION if self._held and not self._has_bill else 1
        return (most + sum(self._held)) * self._overrun * caution <= self._left

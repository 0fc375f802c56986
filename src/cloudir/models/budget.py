"""The ledger of a budget. Dollars are held before a request is sent, then charged or released."""

import heapq
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate

from cloudir.errors import CloudirError

_ROUNDING = 1e-9  # dollars by which two sums of the same costs may differ
# Some servers bill thinking beyond the cap. Until a first bill shows whether this one does, a
# request starts beside others only if they could all cost this many times their greatest cost.
_CAUTION = 10


class BudgetSpentError(CloudirError):
    """The next request might cost more than is left."""


@dataclass(eq=False)
class Hold:
    """Dollars that are kept for some requests of a model, each given with its greatest cost."""

    model: str
    requests: dict[str, float] = field(default_factory=dict)
    dollars: float = 0.0
    spent: float = 0.0


@dataclass
class _Account:
    waiting: dict[str, float] = field(default_factory=dict)
    # What its requests have cost, as a part of their greatest cost: lately, and at most.
    rate: float = 1.0
    overrun: float = 1.0
    has_bill: bool = False
    is_spent: bool = False


class Ledger:
    """A run has one, from which each model takes shares.

    A share may be spent on another machine, so its backend opens a ledger of the share's dollars,
    and holds from that for each request.
    """

    def __init__(self, dollars: float, run: str | None = None) -> None:
        self.dollars, self.run = dollars, run
        self._left, self._changed = dollars, threading.Condition()
        self._accounts: dict[str, _Account] = defaultdict(_Account)
        self._holds: list[Hold] = []
        self._places: dict[str, int] = {}

    def set_order(self, places: Mapping[str, int]) -> None:
        """For each request, its item's place among the items. The first are paid for first."""
        with self._changed:
            self._places.update(places)

    def expect(self, model: str, costs: Mapping[str, float]) -> None:
        """Keep a part for a model's requests, given with their greatest costs, until it leaves."""
        with self._changed:
            # One model that is too dear for the whole budget must not stop the others.
            is_affordable = next(iter(costs.values()), 0) <= max(0, self._left)
            self._accounts[model] = _Account(dict(costs) if is_affordable else {})
            self._changed.notify_all()

    def leave(self, model: str) -> None:
        with self._changed:
            self._accounts.pop(model, None)
            self._changed.notify_all()

    def share(self, model: str, each_second: Callable[[], None]) -> Hold | None:
        """Hold for the expected requests that the model may send now. None if there will be none.

        Models get about equally far through the same items. Answers mostly cost far less than they
        might, so this waits while other models may still give some back.
        """
        while True:
            with self._changed:
                account, shares = self._accounts[model], self._divide()
                if share := shares.get(model):
                    for key in share.requests:
                        del account.waiting[key]
                    self._holds.append(share)
                    return share
                if not any(each.dollars for each in (*shares.values(), *self._holds)):
                    for name in self._accounts.keys() - shares:
                        # All stop, or a cheap model would run ahead on the last cents.
                        self._accounts[name].waiting.clear()
                if not account.waiting:
                    self._changed.notify_all()
                    return None
                self._changed.wait(timeout=1)
            each_second()

    def hold(self, model: str, request: str, most: float) -> Hold | None:
        """Hold one request's greatest cost. None while it must wait for another's release."""
        with self._changed:
            account, held = self._accounts[model], sum(each.dollars for each in self._holds)
            caution = _CAUTION if held and not account.has_bill else 1
            needed = (most + held) * account.overrun * caution
            if not account.is_spent and needed <= self._left + _ROUNDING:
                self._holds.append(hold := Hold(model, {request: most}, most))
                return hold
            if held:
                return None
            account.is_spent = True  # or an older, cheaper request would pass this one
            raise BudgetSpentError

    def reach(self, costs: Iterable[float]) -> int:
        """How many of these, from the first on, what is left covers."""
        return bisect_right([*accumulate(costs)], self._left + _ROUNDING)

    def charge(self, hold: Hold, dollars: float, is_bill: bool = True) -> None:
        """What is no bill, such as the greatest cost of a lost call, tells nothing of a server."""
        with self._changed:
            hold.spent, self._left = hold.spent + dollars, self._left - dollars
            if is_bill and dollars and (most := sum(hold.requests.values())):
                account = self._accounts[hold.model]
                account.overrun = max(account.overrun, hold.spent / most)
                account.has_bill = True

    def release(self, hold: Hold, unsent: Collection[str] = ()) -> None:
        """Free what was not spent. The `unsent` requests wait for another share."""
        with self._changed:
            self._holds.remove(hold)
            account = self._accounts[hold.model]
            again = {key: cost for key, cost in hold.requests.items() if key in unsent}
            if hold.spent and (most := sum(hold.requests.values()) - sum(again.values())) > 0:
                account.rate = hold.spent / most
            account.waiting = again | account.waiting
            self._changed.notify_all()

    def _divide(self) -> dict[str, Hold]:
        """Go through all the waiting requests, item by item, as far as the free dollars reach."""
        free = self._left - sum(max(0, each.dollars - each.spent) for each in self._holds)
        waiting = {name: each for name, each in self._accounts.items() if each.waiting}
        accounts = {name: each for name, each in waiting.items() if any(each.waiting.values())}
        shares = {
            name: Hold(name, dict(waiting[name].waiting)) for name in waiting.keys() - accounts
        }
        queues = [
            [(self._places.get(key, 0), name, key, cost) for key, cost in account.waiting.items()]
            for name, account in accounts.items()
        ]
        is_alone = len(accounts) == 1 and not any(each.dollars for each in self._holds)
        likely, total = dict.fromkeys(accounts, 0.0), 0.0
        for _, name, key, cost in heapq.merge(*queues, key=lambda each: each[0]):
            share, rate = shares.get(name, Hold(name)), accounts[name].rate
            # A request starts only if its greatest cost is left after those before it.
            needed = max(share.dollars, likely[name] + cost * max(1, rate))
            if (total := total + needed - share.dollars) > free:
                return shares
            if is_alone:  # its backend stops where the dollars end
                return shares | {name: Hold(name, dict(accounts[name].waiting), free)}
            shares[name], share.dollars, share.requests[key] = share, needed, cost
            likely[name] += cost * rate
        for name in accounts:  # there is more than enough
            shares[name].dollars *= free / total
        return shares

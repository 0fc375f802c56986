"""Send requests to a model within the run's budget, and save the replies as they come."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event

from cloudir.errors import CloudirError, Problem
from cloudir.models import prices, storage
from cloudir.models.backends import generate
from cloudir.models.budget import Budget, BudgetSpentError, Share
from cloudir.models.request import ModelError, Reply, Request, SomeRequestsError, Workload
from cloudir.progress import Progress
from cloudir.records import Deliver
from cloudir.settings import Settings
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_LONGEST_SILENCE = 30


class StoppedError(CloudirError):
    """The run was interrupted or cancelled, in another thread."""


@dataclass(frozen=True)
class Sender:
    """`dispatch` runs a workload: by default on this machine, and in a flow on a worker.

    Once `stop` is set, the threads that are sending save what has come, and end.
    """

    settings: Settings
    budget: Budget
    dispatch: Callable[[Workload, Deliver[Reply]], None] = generate
    stop: Event = field(default_factory=Event)

    def expect(self, name: str, requests: Sequence[Request], in_batches: bool = False) -> None:
        """Keep a part of the budget for requests that are about to be sent."""
        model = self.settings.models[name]
        if not model.prices:
            return
        costs = {request.key: prices.greatest_cost(model, request) for request in requests}
        for request in requests[1:] if in_batches else ():  # the first is sent directly
            costs[request.key] = prices.greatest_batch_cost(
                model, request, model.samples_per_request
            )
        self.budget.expect(name, costs)

    def send(
        self, name: str, requests: Sequence[Request], in_batches: bool = False
    ) -> list[Problem]:
        """Returns why some requests stay pending, if any do.

        They are answered now, whatever the model's `batch` says, unless `in_batches` is given.
        """
        model = self.settings.models[name]
        if model.is_retired:
            message = f"It was retired on {model.retired}. Name another model."
            return [Problem("model", name, message)]
        sending = _Sending(self, name, requests, in_batches)
        self.expect(name, requests, in_batches)
        try:
            sending.send_all()
        except ModelError as error:
            pending = f"Requests still pending: {len(sending.left):,}."
            return [Problem("model", name, f"{error} {pending}")]
        except BudgetSpentError:
            message = (
                f"This run's budget of ${self.budget.dollars:g} does not cover its next request, "
                f"so {len(sending.left):,} of {len(requests):,} wait for the next run. To spend "
                "more at once, raise budget under [evaluation]."
            )
            return [Problem("budget", name, message, failed=False)]
        finally:
            self.budget.leave(name)
        return []

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise StoppedError("The run was stopped. What was answered is kept.")


class _Sending:
    """One model's requests on their way. `left` are those that are not yet answered or batched."""

    def __init__(
        self, sender: Sender, name: str, requests: Sequence[Request], in_batches: bool
    ) -> None:
        self._sender, self._name, self._model = sender, name, sender.settings.models[name]
        self._store = Store(sender.settings.home)
        self.left = {request.key: request for request in requests}
        self._missing = {each.key: each.sampling.samples - len(each.answers) for each in requests}
        self._spent, self._last_news = 0.0, time.monotonic()
        self._failure: SomeRequestsError | None = None
        self._progress = Progress(f"Answers of {name}", sum(self._missing.values()))
        self._batches = None
        if in_batches:
            from cloudir.models.batches import Batches  # the SDK takes a second to import

            self._batches = Batches(sender.settings, name, sender.raise_if_stopped)

    def send_all(self) -> None:
        if not self._model.prices:
            self._send(Share(dict.fromkeys(self.left, 0.0)))
        budget, check = self._sender.budget, self._sender.raise_if_stopped
        while self._model.prices and (share := budget.take(self._name, check)):
            self._spent, unsent = 0.0, set[str]()
            try:
                self._send(share)
            except BudgetSpentError:
                unsent = share.requests.keys() & self.left
            finally:
                budget.settle(self._name, share, self._spent, unsent)
            if len(unsent) == len(share.requests):
                break
        if self._failure:
            raise self._failure
        if self.left and not (self._batches and self._batches.is_queue_full):
            raise BudgetSpentError

    def _send(self, share: Share) -> None:
        settings = self._sender.settings
        for part in filter(None, self._by_machine([self.left[key] for key in share.requests])):
            self._sender.raise_if_stopped()
            dollars = max(0, share.dollars - self._spent)
            workload = Workload(self._name, self._model, part, dollars, settings.evaluation.vllm)
            try:
                if self._batches:
                    run = self._sender.budget.run
                    self._batches.submit(workload, run, self._save, self._count_batch)
                else:
                    self._sender.dispatch(workload, self._save)
            except SomeRequestsError as error:
                self._failure = error

    def _by_machine(self, requests: Sequence[Request]) -> list[Sequence[Request]]:
        """Private text stays off a cluster. With no cluster, one workload loads the model once."""
        if self._batches or not self._sender.settings.operations.dask_scheduler:
            return [requests]
        return [[r for r in requests if r.is_private == private] for private in (False, True)]

    def _save(self, replies: Sequence[Reply]) -> None:
        """A backend calls this every second or so, with or without replies."""
        if replies:
            self._spent += sum(prices.dollars(self._model, r.usage) for r in replies if r.usage)
            storage.save(self._store, self._name, self._model, replies, self._sender.budget.run)
            self._progress.advance(sum(map(self._count, replies)))
        elif time.monotonic() - self._last_news >= _LONGEST_SILENCE:
            _log.info("Waiting for %s, with %s requests left", self._name, f"{len(self.left):,}")
        else:
            return self._sender.raise_if_stopped()
        self._last_news = time.monotonic()
        return self._sender.raise_if_stopped()

    def _count(self, reply: Reply) -> int:
        """How many of the missing answers it brings."""
        before, request = self._missing[reply.request], self.left[reply.request]
        now = 0 if reply.is_complete else request.sampling.samples - len(reply.answers)
        self._missing[reply.request] = now
        if reply.is_complete:
            del self.left[reply.request]
        return before - now

    def _count_batch(self, requests: Sequence[Request], dollars: float) -> None:
        self._spent += dollars
        for request in requests:
            del self.left[request.key]

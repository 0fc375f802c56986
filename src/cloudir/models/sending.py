"""Send requests to a model within the run's budget, and save the replies as they come."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event

from cloudir.errors import CloudirError, Problem
from cloudir.models import prices, storage
from cloudir.models.backends import generate
from cloudir.models.budget import BudgetSpentError, Hold, Ledger
from cloudir.models.request import ModelError, Reply, Request, SomeRequestsError, Workload
from cloudir.models.screening import NoAnswersError
from cloudir.models.storage import room_of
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
    budget: Ledger
    dispatch: Callable[[Workload, Deliver[Reply]], None] = generate
    stop: Event = field(default_factory=Event)

    def expect(self, name: str, requests: Sequence[Request], in_batches: bool = False) -> None:
        """Keep a part of the budget for requests that are about to be sent."""
        model, requests = room_of(self.settings, name).model, _as_sent(requests, in_batches)
        self.budget.expect(name, prices.greatest_costs(model, requests, in_batches))

    def send(
        self, name: str, requests: Sequence[Request], in_batches: bool = False
    ) -> list[Problem]:
        """Returns why some requests stay pending, if any do.

        They are answered now, whatever the model's `batch` says, unless `in_batches` is given.
        A conversation goes on to its end, under the key and the share of the turn that is sent.
        """
        model = self.settings.models[name]
        left = {request.key: request for request in _as_sent(requests, in_batches)}
        if model.is_retired:
            message = f"It was retired on {model.retired}. Name another model."
            return [Problem("model", name, message)]
        self.expect(name, requests, in_batches)
        room = room_of(self.settings, name).tokens
        try:
            self._send_all(name, left, in_batches)
        except ModelError as error:
            if isinstance(error, NoAnswersError) and len(left) == len(requests):
                storage.keep_room(Store(self.settings.home), model, room)  # more did not help
            message = f"{error} Requests still pending: {len(left):,}."
            return [Problem("model", name, message, cause=error.cause)]
        except BudgetSpentError:
            message = (
                f"This run's budget of ${self.budget.dollars:g} does not cover its next request, "
                f"so {len(left):,} of {len(requests):,} wait for the next run. To spend more at "
                f"once, raise budget under [evaluation]. {prices.assumption(name, model)}"
            )
            return [Problem("budget", name, message.strip(), failed=False)]
        finally:
            self.budget.leave(name)
        return []

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise StoppedError("The run was stopped. What was answered is kept.")

    def _send_all(self, name: str, left: dict[str, Request], in_batches: bool) -> None:
        """Share by share. A request is taken from `left` once it is answered or in a batch."""
        model, vllm = self.settings.models[name], self.settings.evaluation.vllm
        save, failure, batches = self._saver(name, left), None, None
        if in_batches:
            from cloudir.models.batches import Batches  # the SDK takes a second to import

            batches = Batches(self.settings, name, self.raise_if_stopped)
        store = Store(self.settings.home)
        last = storage.on_last_try(store, name, [each.key for each in left.values()])
        while share := self.budget.share(name, self.raise_if_stopped):
            deliver, unsent = partial(save, share), set[str]()
            room = room_of(self.settings, name).tokens
            [has_answered] = store.values("answers.any_with_text", model=name)
            try:
                for part in self._by_machine([left[key] for key in share.requests], in_batches):
                    self.raise_if_stopped()
                    allowance = max(0, share.dollars - share.spent)
                    workload = Workload(
                        name, model, part, allowance, vllm, room, has_answered, last
                    )
                    try:
                        if batches:
                            on_batch = partial(self._count_batch, share, left)
                            batches.submit(workload, self.budget.run, deliver, on_batch)
                        else:
                            self.dispatch(workload, deliver)
                    except SomeRequestsError as error:
                        failure = error
            except BudgetSpentError:
                unsent = share.requests.keys() & left
            finally:
                self.budget.release(share, unsent)
            if (now := room_of(self.settings, name)).tokens > room:  # the rest may now cost more
                waiting = left.keys() - (share.requests.keys() - unsent)
                costs = prices.greatest_costs(now.model, [*left.values()], in_batches)
                firsts = zip(left, costs.values(), strict=True)
                self.budget.expect(name, {key: cost for key, cost in firsts if key in waiting})
            elif len(unsent) == len(share.requests):
                break
        if failure:
            raise failure
        if left and not (batches and batches.is_queue_full):
            raise BudgetSpentError

    def _by_machine(self, requests: list[Request], in_batches: bool) -> list[list[Request]]:
        """Private text stays off a cluster. With no cluster, one workload loads the model once."""
        if in_batches or not self.settings.operations.dask_scheduler:
            return [requests]
        parts = ([r for r in requests if r.is_private == private] for private in (False, True))
        return [part for part in parts if part]

    def _saver(
        self, name: str, left: dict[str, Request]
    ) -> Callable[[Hold, Sequence[Reply]], None]:
        """A backend calls it every second or so, with or without replies."""
        model, store = self.settings.models[name], Store(self.settings.home)
        progress = Progress(f"Answers of {name}", sum(each.missing for each in left.values()))
        last_news, first_turns = time.monotonic(), dict[str, str]()

        room = room_of(self.settings, name).tokens

        def count(reply: Reply) -> int:
            key = first_turns.get(reply.request, reply.request)
            request = left.pop(key)
            if reply.is_complete and (following := request.after(reply.answers[0])):
                left[key], first_turns[following.key] = following, key
                return 0
            if reply.is_complete:
                return request.missing
            left[key] = replace(request, answers=reply.answers)
            return len(reply.answers) - len(request.answers)

        def save(share: Hold, replies: Sequence[Reply]) -> None:
            nonlocal last_news, room
            if replies:
                self.budget.charge(share, prices.counted(model, replies))
                storage.save(store, name, model, replies, self.budget.run)
                if replies[-1].room != room:
                    storage.keep_room(store, model, room := replies[-1].room)
                progress.advance(sum(map(count, replies)))
                last_news = time.monotonic()
            elif time.monotonic() - last_news >= _LONGEST_SILENCE:
                _log.info("Waiting for %s, with %s requests left", name, f"{len(left):,}")
                last_news = time.monotonic()
            self.raise_if_stopped()

        return save

    def _count_batch(
        self, share: Hold, left: dict[str, Request], requests: Sequence[Request], dollars: float
    ) -> None:
        self.budget.charge(share, dollars)
        for request in requests:
            del left[request.key]


def _as_sent(requests: Sequence[Request], in_batches: bool) -> Sequence[Request]:
    """A batch holds one turn of a conversation."""
    return [replace(each, dialogue=None) for each in requests] if in_batches else requests

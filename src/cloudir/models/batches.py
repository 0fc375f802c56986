"""Submit a model's requests as batches, and collect them in this run or a later one.

A batch is stored before it is created, under a key that its metadata also holds. So after a kill
at any point, the next run finds it or knows that it was never made.
"""

import logging
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4

from cloudir.errors import Problem
from cloudir.models import prices, storage
from cloudir.models.backends import openai
from cloudir.models.backends.openai import batch_api
from cloudir.models.backends.openai.bodies import BodyBuilder
from cloudir.models.backends.openai.refusals import CallError
from cloudir.models.budget import BudgetSpentError, Ledger
from cloudir.models.request import ModelError, Reply, Request, SomeRequestsError, Workload
from cloudir.models.screening import MOST_IN_A_ROW, NoAnswersError, is_garbled, is_usable, reason
from cloudir.models.storage import OpenBatch
from cloudir.records import Deliver
from cloudir.settings import Settings
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_FAILED_LOOKS_IN_A_ROW = 5
_MOST_DIRECT_FAILURES = 16
# A server that does not know a batch may have been given another account's key by mistake.
_DAYS_UNTIL_LOST = 7
_QUEUE_FULL = "token_limit_exceeded"


class Batches:
    """`each_second` is called during every wait, and may raise to end it."""

    def __init__(self, settings: Settings, name: str, each_second: Callable[[], None]) -> None:
        self._name, self._model, self._store = name, settings.models[name], Store(settings.home)
        self._each_second = each_second
        room = storage.room_of(self._store, name, self._model).tokens
        self._bodies = BodyBuilder(name, self._model, room)
        self._has_answered = self.is_queue_full = False

    def submit(
        self,
        workload: Workload,
        run: str | None,
        deliver: Deliver[Reply],
        on_batch: Callable[[Sequence[Request], float], None],
    ) -> None:
        """`on_batch` is told each batch's requests and greatest cost, before it is created."""
        rest, failure = self._ask_one_directly(workload, deliver)
        [room] = self._store.values("batches.room", model=self._name)
        if room is not None and room < len(rest.requests):
            rest, self.is_queue_full = replace(rest, requests=rest.requests[:room]), True
            _log.info("%s: the rest waits for room in the account's queue", self._name)
        for requests, lines, dollars in self._parts(rest):
            key = uuid4().hex
            without = self._bodies.asked_without(requests[0], self._bodies.body(requests[0], 0))
            batch = {"key": key, "model": self._name, "run": run, "dollars": dollars}
            try:
                file = self._call(batch_api.upload(self._model, key, lines))
                storage.open_batch(self._store, batch | {"asked_without": without}, requests)
                on_batch(requests, dollars)
                batch_id = self._create(key, file)
            except CallError as error:
                raise self._explained("A batch could not be submitted", error) from None
            _log.info("%s: submitted %s, with %s requests", self._name, batch_id, len(requests))
        if failure:
            raise failure

    def collect(self, wait: bool = False) -> list[Problem]:
        """Store the results of the batches that have ended, or `wait` until all have."""
        problems: list[Problem] = []
        pause, failed_looks = _FIRST_PAUSE, 0
        while True:
            failures = []
            for batch in storage.open_batches(self._store, self._name):
                try:
                    problems += self._look_at(batch)
                except CallError as error:
                    failures.append(error)
                except ModelError as error:
                    return [*problems, Problem("model", self._name, str(error))]
            failed_looks = failed_looks + 1 if failures else 0
            may_pass = all(each.may_pass for each in failures)
            if failures and not (wait and may_pass and failed_looks < _FAILED_LOOKS_IN_A_ROW):
                said = self._explained("A batch could not be read, and stays open", failures[0])
                return [*problems, Problem("model", self._name, str(said))]
            if not (wait and (still := storage.open_batches(self._store, self._name))):
                return problems
            if pause in (_FIRST_PAUSE, _LONGEST_PAUSE):
                states = ", ".join(f"{each.batch_id} ({each.state})" for each in still)
                _log.info("%s: waiting for %s", self._name, states)
            until, pause = time.monotonic() + pause, min(pause * 1.5, _LONGEST_PAUSE)
            while (seconds := until - time.monotonic()) > 0:
                time.sleep(min(seconds, 1))
                self._each_second()

    def _ask_one_directly(
        self, workload: Workload, deliver: Deliver[Reply]
    ) -> tuple[Workload, SomeRequestsError | None]:
        """Learn which parameters the model takes, or a whole batch would fail on one of them."""
        replies: list[Reply] = []
        failures: list[SomeRequestsError] = []
        without_text: list[Request] = []

        def watch(arrived: Sequence[Reply]) -> None:
            replies.extend(arrived)
            deliver(arrived)

        while workload.requests and not self._has_answered:
            first, *rest = workload.requests
            replies.clear()
            try:
                openai.generate(replace(workload, requests=[first]), watch, self._bodies)
            except NoAnswersError:
                without_text.append(first)
                if len(without_text) == MOST_IN_A_ROW or not rest:
                    raise
            except SomeRequestsError as error:
                failures.append(error)
                if len(failures) == _MOST_DIRECT_FAILURES:
                    raise ModelError(str(error), error.server_said) from None
            used = [r for r in replies if r.usage and len(r.answers) > len(first.answers)]
            spent = prices.counted(self._model, replies)
            workload = replace(workload, requests=rest, allowance=workload.allowance - spent)
            self._has_answered = any(r.is_complete and is_usable(r.answers) for r in replies)
            if len(used) > 1:  # a server that ignores `n` needs a line for each answer
                self._bodies.give_at_most(len(used[0].answers) - len(first.answers))
        workload = replace(workload, requests=[*without_text, *workload.requests])
        return workload, next(iter(failures), None)

    def _parts(self, workload: Workload) -> Iterator[tuple[list[Request], bytes, float]]:
        """Each batch's requests, file and greatest cost, as far as the allowance reaches."""
        requests: list[Request] = []
        file, dollars = bytearray(), 0.0
        per_call, model = self._bodies.samples_per_call, self._bodies.room.model
        costs = [prices.greatest_batch_cost(model, r, per_call) for r in workload.requests]
        covered = Ledger(workload.allowance).reach(costs)
        for request, cost in zip(workload.requests, costs[:covered], strict=False):
            if len(requests) == batch_api.MOST_REQUESTS or len(file) > batch_api.MOST_BYTES:
                yield requests, bytes(file), dollars
                requests, file, dollars = [], bytearray(), 0.0
            requests.append(request)
            file += batch_api.lines_of(request, self._bodies)
            dollars += cost
        if requests:
            yield requests, bytes(file), dollars
        if covered < len(costs):
            raise BudgetSpentError

    def _create(self, key: str, file: str) -> str:
        batch_id: str | None
        try:
            batch_id = self._call(batch_api.create(self._model, key, file))
        except CallError as error:
            if 400 <= error.status < 500 and error.status != 408:
                self._note(key, None, "never_created", has_ended=True)
                raise
            # The server may yet make it. If it is not there now, the next run looks again.
            if not (batch_id := self._call(batch_api.find(self._model, key))):
                raise
        self._note(key, batch_id, "validating")
        return batch_id

    def _look_at(self, batch: OpenBatch) -> list[Problem]:
        if not (batch_id := batch.batch_id or self._call(batch_api.find(self._model, batch.key))):
            self._note(batch.key, None, "never_created", has_ended=True)
            return []
        try:
            status = self._call(batch_api.status(self._model, batch_id))
            if status.state != batch.state:
                self._note(batch.key, batch_id, status.state)
            if not status.has_ended:
                return []
            model = self._bodies.room.model
            files = [self._call(batch_api.download(model, file)) for file in status.files]
        except CallError as error:
            if error.status != 404:
                raise
            said = f"The server does not know its batch {batch_id}, or no longer has the results."
            if batch.days < _DAYS_UNTIL_LOST:
                raise ModelError(
                    f"{said} Check that base_url and the key are those that submitted it. After "
                    f"{_DAYS_UNTIL_LOST} days its requests are pending again."
                ) from None
            self._note(batch.key, batch_id, "lost", has_ended=True)
            return [Problem("model", self._name, f"{said} Its requests are pending again.")]
        return self._close(batch, batch_id, status, files)

    def _close(
        self, batch: OpenBatch, batch_id: str, status: batch_api.Status, files: Sequence[bytes]
    ) -> list[Problem]:
        """Whatever its state, a batch has answered what its files hold."""
        requests = storage.batch_requests(self._store, batch.key)
        model = self._bodies.room.model
        results = list(batch_api.read_results(files, requests, model, batch.asked_without))
        replies, why = self._screened([r for r in results if isinstance(r, Reply)], requests)
        state = "queue_full" if _QUEUE_FULL in status.codes else status.state
        ended = replace(batch, state=state)
        storage.save(self._store, self._name, self._model, replies, batch.run, ended)
        answered = sum(reply.is_complete for reply in replies)
        said = (
            f"{batch_id} ended as {status.state}, with {answered:,} of {len(requests):,} answered"
        )
        if answered == len(requests):
            _log.info("%s: %s", self._name, said)
            return []
        if state == "queue_full":
            why = " The account's queue had no room, so the next batch is half as large."
        elif status.codes:
            why = f" The server gave the cause as {', '.join(status.codes)[:200]}."
        elif state == "completed" and (errors := [r for r in results if isinstance(r, CallError)]):
            why = f" {errors[0].explain(self._name, self._model)}"
        failed = not any(each.answers for each in replies) and status.state in (
            "failed",
            "completed",
        )
        message = f"Its batch {said}. The rest is pending again.{why}"
        return [Problem("model", self._name, message, failed)]

    def _screened(
        self, replies: Sequence[Reply], requests: Mapping[str, Request]
    ) -> tuple[list[Reply], str]:
        """Without the answers that the setup is to blame for, and why those are left out.

        No text is a model's own answer only if other requests of the batch got some.
        """
        room, latest = self._bodies.room, {reply.request: reply for reply in replies}
        had, works = room.tokens, any(is_usable(each.answers) for each in latest.values())
        short = {key for key, r in latest.items() if room.grow(had, r.answers, r.usage)}
        unusable = [
            reply
            for reply in latest.values()
            if reply.request not in short and (is_garbled(reply.answers) or not works)
        ]
        why = f" {reason(self._name, unusable)}" if unusable else ""
        if short:
            storage.keep_room(self._store, self._model, room.tokens)
            why += " Thinking left no room for an answer, so it is now given more."
        dropped = short | {reply.request for reply in unusable}
        return [
            replace(reply, answers=requests[reply.request].answers, is_complete=False)
            if reply.request in dropped
            else reply
            for reply in replies
        ], why

    def _note(self, key: str, batch_id: str | None, state: str, has_ended: bool = False) -> None:
        with self._store.transaction() as session:
            session.execute("batches.note", key=key, batch_id=batch_id, state=state)
            if has_ended:
                session.execute("batches.close", key=key, state=state)

    def _call(self, call: Coroutine[Any, Any, _Result]) -> _Result:
        return openai.run_calls(call, self._each_second)

    def _explained(self, what: str, error: CallError) -> ModelError:
        if error.status in (404, 405):
            return ModelError(f"{what}. Its server has no Batch API; set batch = false.")
        return ModelError(f"{what}. {error.explain(self._name, self._model)}", error.message)

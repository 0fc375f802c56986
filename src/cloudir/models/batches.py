"""Submit a model's requests as batches, and collect them in this run or a later one.

A batch is stored before it is created, under a key that its metadata also holds. So after a kill
at any point, the next run finds it or knows that it was never made. The metadata also
names the home, so that a store which was restored finds the batches that came after its backup.
"""

import logging
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import uuid4

from cloudir.errors import CloudirError, Problem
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
from cloudir.store.files import job_lock
from cloudir.store.live import Store

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 60.0
_FAILED_LOOKS_IN_A_ROW = 5
_MOST_DIRECT_FAILURES = 16
# A server that does not know a batch may have been given another account's key by mistake.
_DAYS_UNTIL_LOST = 7
_QUEUE_FULL = "token_limit_exceeded"


def settle(settings: Settings) -> list[Problem]:
    """After a restore or a removal, find, cancel and collect batches. The problems are warnings."""
    store, problems = Store(settings.home), []
    opened = {row["model"] for row in store.rows("batches.models") if row["has_open"]}
    lost = {n for n, model in settings.models.items() if storage.must_search(store, n, model)}
    for name in sorted(opened | lost):
        try:
            if name not in settings.models:
                raise ModelError("It has an open batch, which needs its entry in the settings.")
            with job_lock(settings.home, "evaluation"):
                problems += Batches(settings, name, lambda: None).collect()
        except CloudirError as error:
            problems.append(Problem("model", name, f"{error} Its next evaluation tries again."))
    if opened | lost:
        store.publish()
    return [replace(each, failed=False) for each in problems]


class Batches:
    """`each_second` is called during every wait, and may raise to end it."""

    def __init__(self, settings: Settings, name: str, each_second: Callable[[], None]) -> None:
        self._name, self._model, self._store = name, settings.models[name], Store(settings.home)
        self._each_second, self._others = each_second, settings.models.keys() - {name}
        self._bodies = BodyBuilder(name, self._model, storage.room_of(settings, name).tokens)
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
        [known] = self._store.rows("batches.known")
        for requests, lines, dollars in self._parts(rest):
            key = uuid4().hex
            without = self._bodies.asked_without(requests[0], self._bodies.body(requests[0], 0))
            batch = {"key": key, "model": self._name, "run": run, "dollars": dollars}
            notes = {"home": known["home"], "entry": self._name, "dollars": f"{dollars:.6f}"}
            try:
                file = self._call(batch_api.upload(self._model, key, lines))
                storage.open_batch(self._store, batch | {"asked_without": without}, requests)
                on_batch(requests, dollars)
                batch_id = self._create(key, file, notes | {"asked_without": without})
            except CallError as error:
                raise self._explained("A batch could not be submitted", error) from None
            _log.info("%s: submitted %s, with %s requests", self._name, batch_id, len(requests))
        if failure:
            raise failure

    def collect(self, wait: bool = False) -> list[Problem]:
        """Store the results of the batches that have ended, or `wait` until all have.

        Raises if forgotten ones cannot be searched for, since they would be bought again.
        """
        if storage.must_search(self._store, self._name, self._model):
            self._search()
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

    def _search(self) -> None:
        """Store this home's batches that only the server knows of."""
        [known] = self._store.rows("batches.known")
        try:
            for key, each in (self._unless_missing(batch_api.listed(self._model)) or {}).items():
                # One from before 0.4.0 names no home, and is taken for ours while it is open.
                home = each.notes.get("home") or (not each.has_ended and known["home"])
                is_ours = home == known["home"] and each.notes.get("entry") not in self._others
                is_paid_for = each.output_file or not each.has_ended
                if is_ours and is_paid_for and key not in known["keys"]:
                    self._take_back(key, each)
        except CallError as error:
            what = "Its server could not be searched for batches that the restored store lacks"
            raise self._explained(what, error) from None
        self._store.append("batch_searches", [{"model": self._name}])

    def _take_back(self, key: str, listed: batch_api.Status) -> None:
        file = self._unless_missing(batch_api.download(self._model, listed.input_file))
        if requests := batch_api.requests_in(file or b"", self._model):
            batch = {"key": key, "batch_id": listed.batch_id, "model": self._name}
            batch |= {"state": "found", "asked_without": listed.notes.get("asked_without", "")}
            dollars = {"dollars": float(listed.notes.get("dollars", 0))}
            storage.open_batch(self._store, batch | dollars, requests)
            _log.warning(
                "%s: found the batch %s, with %s requests, which will not be bought again.",
                *(self._name, listed.batch_id, f"{len(requests):,}"),
            )

    def _unless_missing(self, call: Coroutine[Any, Any, _Result]) -> _Result | None:
        try:
            return self._call(call)
        except CallError as error:
            if error.status not in (404, 405):
                raise
            return None

    def _cancel(self, batch: OpenBatch, batch_id: str) -> list[Problem]:
        try:
            self._call(batch_api.cancel(self._model, batch_id))
        except CallError as error:
            said = f"Its batch {batch_id} has text of a removed source, and was not cancelled."
            why = error.explain(self._name, self._model)
            return [Problem("model", self._name, f"{said} {why}", failed=False)]
        self._note(batch.key, batch_id, "cancelling")
        _log.warning("%s: cancelled the batch %s, as its source was removed.", self._name, batch_id)
        return []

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

    def _create(self, key: str, file: str, notes: Mapping[str, str]) -> str:
        batch_id: str | None
        try:
            batch_id = self._call(batch_api.create(self._model, key, file, notes))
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
                is_unwanted = batch.discarded and status.state != "cancelling"
                return self._cancel(batch, batch_id) if is_unwanted else []
            model, names = self._bodies.room.model, (status.output_file, status.error_file)
            files = [self._call(batch_api.download(model, name)) for name in names if name]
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
        kept = [
            replace(r, answers=(), is_complete=False) if r.request in batch.discarded else r
            for r in replies
        ]
        storage.save(self._store, self._name, self._model, kept, batch.run, ended)
        answered = sum(reply.is_complete for reply in replies)
        said = (
            f"{batch_id} ended as {status.state}, with {answered:,} of {len(requests):,} answered"
        )
        if answered == len(requests) or batch.discarded:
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

        No text is a model's own answer only if other requests of the batch got some. Garbled text
        must also be on its last try.
        """
        room, latest = self._bodies.room, {reply.request: reply for reply in replies}
        had, works = room.tokens, any(is_usable(each.answers) for each in latest.values())
        short = {key for key, r in latest.items() if room.grow(had, r.answers, r.usage)}
        last = storage.on_last_try(self._store, self._name, [*latest])
        unusable = [
            reply
            for key, reply in latest.items()
            if key not in short and (not works or (is_garbled(reply.answers) and key not in last))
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

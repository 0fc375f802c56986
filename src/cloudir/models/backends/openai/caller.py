"""Keep a server busy with a workload's requests, whatever it replies."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import replace

from cloudir.models import budget
from cloudir.models.backends.openai.connection import Connection
from cloudir.models.backends.openai.dialect import Dialect
from cloudir.models.backends.openai.failures import Failure, Kind
from cloudir.models.backends.openai.pacing import Purse, Throttle
from cloudir.models.request import Answer, ModelError, Reply, Request, Usage, Workload

_TRIES = 5
_TRIES_WHEN_THROTTLED = 12
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 120.0
# With this many requests given up in a row, the fault is the server's and not theirs.
_PATIENCE = 16


class Caller:
    def __init__(self, workload: Workload, on_reply: Callable[[Reply], None]) -> None:
        self._workload, self._on_reply = workload, on_reply
        self._waiting = iter(workload.requests)
        self._connection = Connection(workload.model)
        self._dialect = Dialect(workload.name, workload.model)
        self._throttle = Throttle(workload.model.concurrency)
        self._purse = Purse(workload.allowance)
        self._answered = self._failures_in_a_row = 0
        self._error: Exception | None = None
        self._stopped = asyncio.Event()

    async def ask_all(self) -> None:
        """After a stop, calls under way are still heard out, since they are paid for."""
        async with aclosing(self._connection), asyncio.TaskGroup() as workers:
            for _ in range(self._workload.model.concurrency):
                workers.create_task(self._work())
        if self._error:
            raise self._error

    async def _work(self) -> None:
        model = self._workload.model
        for request in self._waiting:
            # At worst the server ignores `n`, and reads the prompt again for each answer.
            most = budget.dollars(model, budget.greatest_usage(model, request, samples_per_call=1))
            try:
                async with self._purse.holding(most):
                    await self._complete(request)
            except budget.BudgetSpentError as error:
                self._error = self._error or error
                return
            except Failure as failure:
                self._give_up(failure)
            if self._stopped.is_set():
                return

    async def _complete(self, request: Request) -> None:
        """Call until there are enough answers, since a server may give fewer than it is asked."""
        is_complete = False
        while not is_complete and (result := await self._call(request)):
            answers, usage = result
            request = replace(request, answers=(*request.answers, *answers))
            is_complete = not usage or len(request.answers) >= request.sampling.samples
            self._answered, self._failures_in_a_row = self._answered + 1, 0
            self._on_reply(Reply(request.key, request.purpose, request.answers, usage, is_complete))

    async def _call(self, request: Request) -> tuple[list[Answer], Usage | None] | None:
        """Some answers and their usage, which a rejected prompt lacks. None after a stop."""
        model = self._workload.model
        if model.context_length and request.prompt_tokens > model.context_length:
            return [Answer("", outcome="too_long")], None  # some servers would cut it in silence
        tries: Counter[Kind] = Counter()
        answered_before = self._answered
        while True:
            try:
                async with self._throttle.slot():
                    if self._stopped.is_set():
                        return None
                    body = self._dialect.body(request)
                    answers, usage = await self._connection.call(request, body)
            except Failure as failure:
                if failure.outcome:
                    return [Answer("", outcome=failure.outcome)], None
                if self._answered > answered_before:  # throttling that lets others by is no outage
                    answered_before, tries["throttled"] = self._answered, 0
                if not self._dialect.adapt(body, failure):
                    tries[failure.kind] += 1
                    await self._pause(failure, tries[failure.kind])
            else:
                self._purse.spend(budget.dollars(model, usage))
                return answers, usage

    async def _pause(self, failure: Failure, tries: int) -> None:
        """Wait for the next try, or raise the failure if there is to be none."""
        backoff = min(_FIRST_PAUSE * 2 ** (tries - 1), _LONGEST_PAUSE / 2) * random.uniform(0.7, 1)
        seconds = failure.retry_after or backoff
        allowed = _TRIES_WHEN_THROTTLED if failure.kind == "throttled" else _TRIES
        if failure.kind in ("fatal", "rejected") or tries >= allowed or seconds > _LONGEST_PAUSE:
            raise failure
        if failure.kind == "throttled":
            self._throttle.back_off(seconds)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _give_up(self, failure: Failure) -> None:
        if self._stopped.is_set():
            return
        self._failures_in_a_row += 1
        self._error = ModelError(failure.explain(self._workload), failure.words)
        concerns_all = failure.kind in ("fatal", "throttled", "unreachable")
        if concerns_all or self._failures_in_a_row >= _PATIENCE:
            self._stopped.set()

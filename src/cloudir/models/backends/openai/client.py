"""Send a workload's requests through the SDK, several at once, and retry those that fail."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace

from cloudir.models import prices
from cloudir.models.backends.openai.bodies import Body, BodyBuilder
from cloudir.models.backends.openai.completions import read_completion
from cloudir.models.backends.openai.connection import Connection
from cloudir.models.backends.openai.refusals import UNEXPLAINED, UNNAMED_PARAMETER, CallError
from cloudir.models.budget import BudgetSpentError, Hold, Ledger
from cloudir.models.request import (
    Answer,
    ModelError,
    Reply,
    Request,
    SomeRequestsError,
    Usage,
    Workload,
)

_TRIES = 5
_TRIES_WHEN_THROTTLED = 12
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 120.0
# With this many requests given up in a row, the fault is the server's and not theirs.
_MOST_FAILURES_IN_A_ROW = 16


class Client:
    def __init__(
        self, workload: Workload, bodies: BodyBuilder, on_reply: Callable[[Reply], Future[None]]
    ) -> None:
        """What `on_reply` returns is done once the reply is saved."""
        self._workload, self._bodies, self._on_reply = workload, bodies, on_reply
        self._waiting = iter(workload.requests)
        self._connection = Connection(workload.model)
        self._throttle = Throttle(workload.model.concurrency)
        self._ledger = Ledger(workload.allowance)
        self._holds: dict[str, Hold] = {}
        self._turn, self._released = asyncio.Lock(), asyncio.Event()
        self._answered = self._failures_in_a_row = 0
        self._error: Exception | None = None
        self._stopped = asyncio.Event()

    async def ask_all(self) -> None:
        """After a stop, calls under way still finish, since they are paid for."""
        # More conversations are open than calls, so that the server is full until near the end.
        turns = 1 + max((len(each.later_prompts) for each in self._workload.requests), default=0)
        async with aclosing(self._connection), asyncio.TaskGroup() as workers:
            for _ in range(self._workload.model.concurrency * turns):
                workers.create_task(self._work())
        if self._error:
            raise self._error

    async def _work(self) -> None:
        for request in self._waiting:
            try:
                await self._hold(request)
                while following := await self._complete(request):
                    self._holds[following.key] = self._holds.pop(request.key)
                    request = following
            except BudgetSpentError as error:
                self._error = self._error or error
                return
            except CallError as failure:
                self._give_up(failure)
            finally:
                self._release(request)
            if self._stopped.is_set():
                return

    async def _hold(self, request: Request) -> None:
        """Requests start in order, each once its greatest cost is held."""
        most = prices.greatest_cost(self._workload.model, request)
        async with self._turn:
            while not (hold := self._ledger.hold(self._workload.name, request.key, most)):
                self._released.clear()
                await self._released.wait()
        self._holds[request.key] = hold

    def _release(self, request: Request) -> None:
        if hold := self._holds.pop(request.key, None):
            self._ledger.release(hold)
            self._released.set()

    def _deliver(self, reply: Reply) -> Future[None]:
        dollars = prices.counted(self._workload.model, [reply])
        self._ledger.charge(self._holds[reply.request], dollars, is_bill=not reply.lost)
        return self._on_reply(reply)

    async def _complete(self, request: Request) -> Request | None:
        """Call until there are enough answers, as a server may give fewer. Gives the next turn."""
        while result := await self._call(request):
            answers, usage, seconds = result
            request = replace(request, answers=(*request.answers, *answers))
            is_complete = not usage or request.missing <= 0
            self._answered, self._failures_in_a_row = self._answered + 1, 0
            reply = Reply(request.key, request.purpose, request.answers, usage, is_complete)
            saved = self._deliver(replace(reply, seconds=seconds))
            if is_complete:
                if following := request.after(request.answers[0]):
                    await asyncio.wrap_future(saved)
                return following
        return None

    async def _call(self, request: Request) -> tuple[list[Answer], Usage | None, float] | None:
        """Some answers, their usage, which a rejected prompt lacks, and the seconds that they took.

        None after a stop.
        """
        model = self._workload.model
        if model.context_length and request.prompt_tokens > model.context_length:
            return [Answer("", outcome="too_long")], None, 0  # some servers would cut it in silence
        tries: Counter[bool] = Counter()  # by whether the call was throttled
        answered_before = self._answered
        suspects: Iterator[tuple[str, ...]] | None = None
        without: tuple[str, ...] = ()
        lessons = self._bodies.lessons
        while True:
            try:
                async with self._throttle.slot():
                    if self._stopped.is_set():
                        return None
                    if lessons != self._bodies.lessons:  # another request has found the field
                        lessons, suspects, without = self._bodies.lessons, None, ()
                    body = self._bodies.body(request, len(request.answers), without)
                    began = time.monotonic()
                    answers, usage = await self._post(request, body)
                    seconds = time.monotonic() - began
            except CallError as error:
                failure = replace(error, request=request, model=model)
            else:
                self._bodies.note_success(body, without)
                left_out = self._bodies.asked_without(request, body)
                return [replace(each, asked_without=left_out) for each in answers], usage, seconds
            if failure.may_be_billed:
                most = body.get("n", 1) * (request.sampling.max_tokens + model.thinking_tokens)
                reply = Reply(request.key, request.purpose, request.answers, is_complete=False)
                self._deliver(replace(reply, lost=Usage(request.prompt_tokens, 0, most)))
            if failure.cause.outcome:
                return [Answer("", outcome=failure.cause.outcome)], None, 0
            if failure.cause.about == "parameter" and self._bodies.adapt(body, failure):
                continue
            if failure.cause in (UNNAMED_PARAMETER, UNEXPLAINED):
                suspects = suspects or self._bodies.suspects(body, failure)
                if without := next(suspects, ()):
                    continue
            if self._answered > answered_before:  # throttling that lets others by is no outage
                answered_before, tries[True] = self._answered, 0
            await self._pause(failure, tries)
            if failure.may_be_billed:  # it has used up what was held
                self._release(request)
                try:
                    await self._hold(request)
                except BudgetSpentError:
                    raise failure from None

    async def _post(self, request: Request, body: Body) -> tuple[list[Answer], Usage]:
        async with self._connection.calling() as client:
            content = await client.post("/chat/completions", body=body, cast_to=bytes)
            return read_completion(content, request, self._workload.model.thinking_tokens > 0)

    async def _pause(self, failure: CallError, tries: Counter[bool]) -> None:
        """Wait for the next try, or raise the failure if there is to be none."""
        is_throttled = failure.cause.about == "rate"
        tries[is_throttled] += 1
        backoff = min(_FIRST_PAUSE * 2 ** (tries[is_throttled] - 1), _LONGEST_PAUSE / 2)
        seconds = failure.retry_after or backoff * random.uniform(0.7, 1)
        allowed = _TRIES_WHEN_THROTTLED if is_throttled else _TRIES
        if not failure.may_pass or tries[is_throttled] >= allowed or seconds > _LONGEST_PAUSE:
            raise failure
        if is_throttled:
            self._throttle.back_off(seconds)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _give_up(self, failure: CallError) -> None:
        if self._stopped.is_set():
            return
        self._failures_in_a_row += 1
        if failure.stops_the_model or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            self._stopped.set()
        kind = ModelError if self._stopped.is_set() else SomeRequestsError
        explanation = failure.explain(self._workload.name, self._workload.model)
        self._error = kind(explanation, failure.message)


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
                self._freed.notify(int(self._limit) - self._busy)

    def back_off(self, seconds: float) -> None:
        now = time.monotonic()
        if now >= self._resume_at:  # calls that were throttled together count once
            self._limit = max(1, self._limit / 2)
        self._resume_at = max(self._resume_at, now + seconds)

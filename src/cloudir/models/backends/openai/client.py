"""Send a workload's requests through the SDK, several at once, and retry those that fail."""

import asyncio
import random
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace

from cloudir.models import prices
from cloudir.models.backends.openai.bodies import Body, BodyBuilder
from cloudir.models.backends.openai.completions import read_completion, rejection
from cloudir.models.backends.openai.connection import Connection
from cloudir.models.backends.openai.refusals import CAP, UNEXPLAINED, UNNAMED_PARAMETER, CallError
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
from cloudir.models.screening import Screen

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
        self._waiting, self._room = deque(workload.requests), bodies.room
        self._screen, self._last_rejection = Screen(workload), ""
        self._connection = Connection(workload.model)
        self._throttle = Throttle(workload.model.concurrency)
        self._ledger = Ledger(workload.allowance)
        self._holds: dict[str, Hold] = {}
        self._paid_for: dict[str, int] = {}  # the room that each hold covers
        self._turn, self._released = asyncio.Lock(), asyncio.Event()
        self._answered = self._failures_in_a_row = 0
        self._error: Exception | None = None
        self._stopped, self._is_spent = asyncio.Event(), False

    async def ask_all(self) -> None:
        """After a stop, calls under way still finish, since they are paid for."""
        # More conversations are open than calls, so that the server is full until near the end.
        turns = 1 + max((len(each.later_prompts) for each in self._workload.requests), default=0)
        async with aclosing(self._connection):
            while self._waiting and self._goes_on:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self._workload.model.concurrency * turns):
                        workers.create_task(self._work())
                if not self._stopped.is_set() and (control := self._screen.control()):
                    await self._ask(control)
                if self._goes_on or (self._screen.is_full and not self._stopped.is_set()):
                    self._screen.settle(self._last_rejection)
        if self._error:
            raise self._error
        self._screen.raise_if_garbled()

    @property
    def _goes_on(self) -> bool:
        return not (self._stopped.is_set() or self._is_spent)

    async def _work(self) -> None:
        while self._waiting and self._goes_on and not self._screen.is_full:
            await self._ask(self._waiting.popleft())

    async def _ask(self, request: Request) -> None:
        try:
            await self._hold(request)
            while following := await self._complete(request):
                self._holds[following.key] = self._holds.pop(request.key)
                self._paid_for[following.key] = self._paid_for[request.key]
                request = following
        except BudgetSpentError as error:
            self._error, self._is_spent = self._error or error, True
        except CallError as failure:
            self._give_up(failure)
        finally:
            self._release(request)

    async def _hold(self, request: Request) -> None:
        """Requests start in order, each once its greatest cost is held."""
        self._release(request)
        async with self._turn:
            while True:
                most = prices.greatest_cost(self._room.model, request)
                if hold := self._ledger.hold(self._workload.name, request.key, most):
                    break
                self._released.clear()
                await self._released.wait()
        self._holds[request.key], self._paid_for[request.key] = hold, self._room.tokens

    def _release(self, request: Request) -> None:
        if hold := self._holds.pop(request.key, None):
            self._ledger.release(hold)
            self._released.set()

    def _deliver(self, *replies: Reply) -> Future[None]:
        """Only the first may have a cost."""
        dollars = prices.counted(self._workload.model, replies)
        self._ledger.charge(self._holds[replies[0].request], dollars, is_bill=not replies[0].lost)
        return [self._on_reply(replace(each, room=self._room.tokens)) for each in replies][-1]

    async def _complete(self, request: Request) -> Request | None:
        """Call until there are enough answers, as a server may give fewer. Gives the next turn."""
        self._screen.begin(request)
        while reply := await self._call(request):
            request = replace(request, answers=reply.answers)
            self._answered, self._failures_in_a_row = self._answered + 1, 0
            saved = self._deliver(*self._screen.admit(reply))
            if reply.is_complete:
                if self._screen.holds(request):
                    return None
                if following := request.after(request.answers[0]):
                    await asyncio.wrap_future(saved)
                return following
            if not reply.usage:  # a lost call has used up what was held
                await self._hold(request)
        return None

    async def _call(self, request: Request) -> Reply | None:
        """With at least one more answer. None after a stop."""
        model = self._workload.model
        if model.context_length and request.prompt_tokens > model.context_length:
            return rejection(request, "too_long")  # some servers would cut it in silence
        tries: Counter[bool] = Counter()  # by whether the call was throttled
        answered_before = self._answered
        suspects: Iterator[tuple[str, ...]] | None = None
        without: tuple[str, ...] = ()
        lessons = self._bodies.lessons
        while True:
            if self._paid_for[request.key] < self._room.tokens:
                await self._hold(request)
            try:
                async with self._throttle.slot():
                    if self._stopped.is_set():
                        return None
                    if self._paid_for[request.key] < self._room.tokens:
                        continue
                    if lessons != self._bodies.lessons:  # another request has found the field
                        lessons, suspects, without = self._bodies.lessons, None, ()
                    body = self._bodies.body(request, len(request.answers), without)
                    model, room, began = self._room.model, self._room.tokens, time.monotonic()
                    answers, usage = await self._post(request, body, model.thinking_tokens)
                    seconds = time.monotonic() - began
            except CallError as error:
                failure = replace(error, request=request, model=model)
            else:
                self._bodies.note_success(body, without)
                if self._room.grow(room, answers, usage):
                    self._deliver(replace(self._screen.unchanged(request), usage=usage))
                    await self._hold(request)
                    continue
                left_out = self._bodies.asked_without(request, body)
                given = *request.answers, *(replace(a, asked_without=left_out) for a in answers)
                is_complete = len(given) >= request.sampling.samples
                reply = Reply(request.key, request.purpose, given, usage, is_complete)
                return replace(reply, seconds=seconds)
            outcome = failure.cause.outcome
            has_grown = outcome and self._room.grow(room, [Answer("", outcome=outcome)], None)
            if failure.may_be_billed:
                most = body.get("n", 1) * (request.sampling.max_tokens + model.thinking_tokens)
                lost = Usage(request.prompt_tokens, 0, most)
                self._deliver(replace(self._screen.unchanged(request), lost=lost))
            if has_grown:
                await self._hold(request)
                continue
            if failure.cause is CAP and self._room.shrink(room):
                continue
            if outcome:
                self._last_rejection = failure.message
                return rejection(request, outcome)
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
                try:
                    await self._hold(request)
                except BudgetSpentError:
                    raise failure from None

    async def _post(self, request: Request, body: Body, thinks: int) -> tuple[list[Answer], Usage]:
        async with self._connection.calling(thinks) as client:
            content = await client.post("/chat/completions", body=body, cast_to=bytes)
            return read_completion(content, request, thinks > 0)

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

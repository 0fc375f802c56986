"""Send a workload's requests through the SDK, several at once, and retry those that fail."""

import asyncio
import os
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

import openai

from cloudir.models import budget
from cloudir.models.backends.openai.completions import BodyBuilder, read_completion
from cloudir.models.backends.openai.errors import CallError, Kind
from cloudir.models.request import Answer, ModelError, Reply, Request, Usage, Workload
from cloudir.settings.models import ModelSettings

_TRIES = 5
_TRIES_WHEN_THROTTLED = 12
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 120.0
# With this many requests given up in a row, the fault is the server's and not theirs.
_MOST_FAILURES_IN_A_ROW = 16


class Client:
    def __init__(self, workload: Workload, on_reply: Callable[[Reply], None]) -> None:
        self._workload, self._on_reply = workload, on_reply
        self._waiting = iter(workload.requests)
        self._connection = Connection(workload.model)
        self._bodies = BodyBuilder(workload.name, workload.model)
        self._throttle = Throttle(workload.model.concurrency)
        self._allowance = budget.Allowance(workload.allowance)
        self._answered = self._failures_in_a_row = 0
        self._error: Exception | None = None
        self._stopped = asyncio.Event()

    async def ask_all(self) -> None:
        """After a stop, calls under way still finish, since they are paid for."""
        async with aclosing(self._connection), asyncio.TaskGroup() as workers:
            for _ in range(self._workload.model.concurrency):
                workers.create_task(self._work())
        if self._error:
            raise self._error

    async def _work(self) -> None:
        for request in self._waiting:
            most = budget.greatest_cost(self._workload.model, request)
            try:
                async with self._allowance.reserve(most):
                    await self._complete(request)
            except budget.BudgetSpentError as error:
                self._error = self._error or error
                return
            except CallError as failure:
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
                    body = self._bodies.body(request)
                    answers, usage = await self._connection.call(request, body)
            except CallError as failure:
                if failure.outcome:
                    return [Answer("", outcome=failure.outcome)], None
                if self._answered > answered_before:  # throttling that lets others by is no outage
                    answered_before, tries["throttled"] = self._answered, 0
                if not self._bodies.adapt(body, failure):
                    tries[failure.kind] += 1
                    await self._pause(failure, tries[failure.kind])
            else:
                self._allowance.spend(budget.dollars(model, usage))
                return answers, usage

    async def _pause(self, failure: CallError, tries: int) -> None:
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

    def _give_up(self, failure: CallError) -> None:
        if self._stopped.is_set():
            return
        self._failures_in_a_row += 1
        self._error = ModelError(failure.explain(self._workload), failure.message)
        concerns_all = failure.kind in ("fatal", "throttled", "unreachable")
        if concerns_all or self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
            self._stopped.set()


class Connection:
    def __init__(self, model: ModelSettings) -> None:
        key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else "no-key"
        if not key:
            raise ModelError(f"It has no key. Set the variable {model.api_key_env}.")
        self._model, self._secrets = model, [key, *filter(None, model.headers.values())]
        if not all(secret.isascii() and secret.isprintable() for secret in self._secrets):
            raise ModelError("Its key or a header holds a character that HTTP forbids. Retype it.")
        self._client = openai.AsyncOpenAI(
            base_url=model.base_url,
            api_key=key,
            default_headers=model.headers,
            timeout=openai.Timeout(model.timeout, connect=10),
            max_retries=0,  # the SDK would also retry an account that has no credit
            # Text for this machine must not leave it by a proxy or a redirect.
            http_client=openai.DefaultAsyncHttpxClient(
                trust_env=not model.is_local, follow_redirects=False
            ),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def call(self, request: Request, body: dict[str, Any]) -> tuple[list[Answer], Usage]:
        """At least one answer, or a `CallError`."""
        try:
            content = await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIStatusError as error:
            failure = CallError.of(error.status_code, error.body, error.response.headers)
        except openai.APIConnectionError as error:
            timed_out = isinstance(error, openai.APITimeoutError)
            failure = CallError(0, str(error.__cause__ or error), timed_out=timed_out)
        else:
            try:
                return read_completion(content, request, self._model.thinking_tokens > 0)
            except (ValueError, LookupError, TypeError, AttributeError):
                failure = CallError(200, content[:500].decode(errors="replace"))
        for secret in self._secrets:
            failure = replace(failure, message=failure.message.replace(secret, "***"))
        raise failure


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
                self._freed.notify_all()

    def back_off(self, seconds: float) -> None:
        now = time.monotonic()
        if now >= self._resume_at:  # calls that were throttled together count once
            self._limit = max(1, self._limit / 2)
        self._resume_at = max(self._resume_at, now + seconds)

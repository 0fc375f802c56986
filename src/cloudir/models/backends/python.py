"""A user's function, plain or async, from a case to its answer."""

import asyncio
import logging
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import invalidate_caches
from inspect import isawaitable
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread
from typing import Any

from cloudir.models.request import ModelError, Reply, Request, SomeRequestsError, Usage, Workload
from cloudir.models.screening import Screen
from cloudir.models.thinking import answer_from_elsewhere
from cloudir.records import Deliver
from cloudir.settings import home_folder

_log = logging.getLogger(__name__)
_Function = Callable[[object], object]


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    """A call that raises or hangs leaves its request pending, and the others go on."""
    model, waiting, failures = workload.model, deque(workload.requests), list[str]()
    function = _load(model.function or "")
    running: dict[Future[Reply], tuple[Request, float]] = {}
    screen = Screen(workload)
    with _event_loop() as loop:
        while running or (waiting and not screen.is_full):
            while waiting and len(running) < model.concurrency and not screen.is_full:
                screen.begin(request := waiting.popleft())
                call = _start(function, request, loop, model.timeout)
                running[call] = request, time.monotonic() + model.timeout
            wait(running, min(1, model.timeout), FIRST_COMPLETED)
            replies = []
            for call, (request, deadline) in list(running.items()):
                if not call.done():
                    if time.monotonic() < deadline:
                        continue
                    failures.append(f"gave no answer within timeout = {model.timeout:g} seconds")
                elif error := call.exception():
                    if (failure := f"raised {type(error).__name__}") not in failures:
                        _log.warning("%s %s:\n%s", model.function, failure, _trace(error, request))
                    failures.append(failure)
                else:
                    replies += screen.admit(call.result())
                del running[call]
            deliver(replies + screen.trusted())
    screen.settle()
    screen.raise_if_garbled()
    if failures:
        causes = " or ".join(dict.fromkeys(failures))
        raise SomeRequestsError(f"{model.function} {causes}. Items that failed: {len(failures):,}.")


def _load(name: str) -> _Function:
    folders = [str(home_folder()), str(Path.cwd())]
    sys.path += [folder for folder in folders if folder not in sys.path]
    invalidate_caches()
    try:
        function: _Function = resolve_name(name)
    except (Exception, SystemExit) as error:
        raise ModelError(
            f"{name} cannot be loaded ({type(error).__name__}: {error}). Its module must be "
            f"installed, or lie in {' or '.join(folders)}."
        ) from None
    if not callable(function):
        raise ModelError(f"{name} is not a function.")
    return function


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """One for all calls, since an async client belongs to the loop that first used it."""
    loop = asyncio.new_event_loop()

    def run() -> None:
        loop.run_forever()
        loop.close()

    Thread(target=run, daemon=True).start()
    try:
        yield loop
    finally:
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(loop.stop)


def _start(
    function: _Function, request: Request, loop: asyncio.AbstractEventLoop, timeout: float
) -> Future[Reply]:
    """In a daemon thread, and not in a pool's: one that hangs must not keep the run from ending."""
    call: Future[Reply] = Future()

    def run() -> None:
        assert request.subject
        began = time.monotonic()
        case, transcript_of = request.subject.open(request.messages)
        try:
            text: Any = function(case)
            if isawaitable(text):
                limited = asyncio.wait_for(text, timeout + 2)  # ends one that was given up
                text = asyncio.run_coroutine_threadsafe(limited, loop).result()
            if not isinstance(text, str):
                raise TypeError(f"It must return its answer as a str, not {type(text).__name__}.")
            text = text.encode(errors="replace").decode()
            answer = answer_from_elsewhere(text, request.sampling.max_tokens)
        except BaseException as error:
            call.set_exception(error)
        else:
            reply = Reply(request.key, request.purpose, (answer,), Usage(0, 0, 0))
            seconds = time.monotonic() - began
            call.set_result(replace(reply, seconds=seconds, transcript=transcript_of(answer.text)))

    Thread(target=run, daemon=True).start()
    return call


def _trace(error: BaseException, request: Request) -> str:
    """An error's own words may quote a private report, and logs can leave the home."""
    if request.is_private:
        return "".join(traceback.format_tb(error.__traceback__))
    return "".join(traceback.format_exception(error))

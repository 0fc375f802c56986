"""Any server that speaks OpenAI's Chat Completions."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from queue import SimpleQueue
from typing import Any, TypeVar

from cloudir.models.backends.openai.bodies import BodyBuilder
from cloudir.models.backends.openai.client import Client
from cloudir.models.request import Reply, Workload
from cloudir.records import Deliver

_Result = TypeVar("_Result")
# A turn waits until the one before it is saved, so that a kill loses no turn that has a successor.
_SECONDS_BETWEEN_TURNS = 0.2


def generate(
    workload: Workload, deliver: Deliver[Reply], bodies: BodyBuilder | None = None
) -> None:
    """`bodies` is left knowing which parameters the server takes."""
    arrived: SimpleQueue[tuple[Reply, Future[None]]] = SimpleQueue()

    def on_reply(reply: Reply) -> Future[None]:
        saved: Future[None] = Future()
        saved.set_running_or_notify_cancel()  # a call that is cancelled leaves its reply to save
        arrived.put((reply, saved))
        return saved

    def save() -> None:
        new = [arrived.get() for _ in range(arrived.qsize())]
        deliver([reply for reply, _ in new])
        for _, saved in new:
            saved.set_result(None)

    bodies = bodies or BodyBuilder(workload.name, workload.model, workload.room)
    client = Client(workload, bodies, on_reply)
    has_turns = any(request.dialogue for request in workload.requests)
    try:
        run_calls(client.ask_all(), save, _SECONDS_BETWEEN_TURNS if has_turns else 1)
    finally:
        if arrived.qsize():
            save()


def run_calls(
    calls: Coroutine[Any, Any, _Result], each_second: Callable[[], None], seconds: float = 1
) -> _Result:
    """The calls run in a thread of their own, so that the server is busy while this one saves.

    They are cancelled if `each_second` raises.
    """
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(calls)
        ended = thread.submit(loop.run_until_complete, task)
        try:
            while not wait([ended], timeout=seconds).done:
                each_second()
        finally:
            loop.call_soon_threadsafe(task.cancel)
        return ended.result()

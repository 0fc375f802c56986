"""Any server that speaks OpenAI's Chat Completions."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from queue import SimpleQueue
from typing import Any, TypeVar

from cloudir.models.backends.openai.bodies import BodyBuilder
from cloudir.models.backends.openai.client import Client
from cloudir.models.request import Reply, Workload
from cloudir.records import Deliver

_Result = TypeVar("_Result")


def generate(
    workload: Workload, deliver: Deliver[Reply], bodies: BodyBuilder | None = None
) -> None:
    """`bodies` is left knowing which parameters the server takes."""
    arrived: SimpleQueue[Reply] = SimpleQueue()
    client = Client(workload, bodies or BodyBuilder(workload.name, workload.model), arrived.put)

    def save() -> None:
        deliver([arrived.get() for _ in range(arrived.qsize())])

    try:
        run_calls(client.ask_all(), save)
    finally:
        if arrived.qsize():
            save()


def run_calls(calls: Coroutine[Any, Any, _Result], each_second: Callable[[], None]) -> _Result:
    """The calls run in a thread of their own, so that the server is busy while this one saves.

    They are cancelled if `each_second` raises.
    """
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(calls)
        ended = thread.submit(loop.run_until_complete, task)
        try:
            while not wait([ended], timeout=1).done:
                each_second()
        finally:
            loop.call_soon_threadsafe(task.cancel)
        return ended.result()

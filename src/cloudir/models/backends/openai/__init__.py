"""Any server that speaks OpenAI's Chat Completions."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from queue import SimpleQueue

from cloudir.models.backends.openai.client import Client
from cloudir.models.request import Reply, Workload
from cloudir.records import Deliver

_SECONDS_BETWEEN_SAVES = 1


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    """The calls run in a thread of their own, so that the server is busy while this one saves."""
    arrived: SimpleQueue[Reply] = SimpleQueue()
    client = Client(workload, arrived.put)

    def save() -> None:
        if replies := [arrived.get() for _ in range(arrived.qsize())]:
            deliver(replies)

    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        calls = loop.create_task(client.ask_all())
        ended = thread.submit(loop.run_until_complete, calls)
        try:
            while not wait([ended], _SECONDS_BETWEEN_SAVES).done:
                save()
        finally:
            loop.call_soon_threadsafe(calls.cancel)
            wait([ended])
            save()
        ended.result()

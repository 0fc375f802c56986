"""How near agents come to the ideal: 200 items of four turns, on a server that takes 64 at once.

    python benchmarks/agents.py [--items 200] [--latency 2]

It asks core-1 in a home of its own. The time runs from the first request until all is stored.
"""

import argparse
import asyncio
import json
import math
import multiprocessing
import os
import tempfile
import time
from multiprocessing.queues import Queue
from pathlib import Path

AT_ONCE = 64
REPLIES = ("LOOK: changes", "SEARCH: requests failed after a deploy", "LOOK: logs", "A bad deploy.")


def serve(latency: float, news: "Queue[float]") -> None:
    """It tells its port, and then the time of each request."""
    slots = asyncio.Semaphore(AT_ONCE)

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                length = int(head.partition(b"content-length:")[2].split()[0])
                turn = len(json.loads(await reader.readexactly(length))["messages"]) // 2
                news.put(time.time())
                async with slots:
                    await asyncio.sleep(latency)
                choice = {"message": {"content": REPLIES[turn]}, "finish_reason": "stop"}
                body = json.dumps({"choices": [choice]}).encode()
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen() -> None:
        server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=512)
        news.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


def main() -> None:
    from cloudir.evaluation.item_filter import ItemFilter
    from cloudir.evaluation.questions import Planner
    from cloudir.settings import load_settings
    from cloudir.tasks.predict import Asking, predict

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=200)
    parser.add_argument("--latency", type=float, default=2, help="seconds for a reply")
    options, processes = parser.parse_args(), multiprocessing.get_context("spawn")
    news = processes.Queue()
    server = processes.Process(target=serve, args=(options.latency, news), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as home:
        os.environ["CLOUDIR_HOME"] = home
        (Path(home) / "cloudir.toml").write_text(
            f'[models.timed]\nbackend = "openai"\nmodel = "timed"\nconcurrency = {AT_ONCE}\n'
            f'base_url = "http://127.0.0.1:{news.get()}/v1"'
        )
        chosen = ItemFilter("core-1", task="root_cause", mode="agent", sample=options.items)
        assert not predict(Asking(Planner(load_settings(), chosen)), "timed")
        ended = time.time()
    arrivals = [news.get() for _ in range(news.qsize())]
    server.kill()
    ideal = max(len(REPLIES), math.ceil(len(arrivals) / AT_ONCE)) * options.latency
    took = ended - arrivals[0]
    print(f"{len(arrivals)} requests in {took:.1f} s, {took / ideal:.2f} times the ideal")


if __name__ == "__main__":
    main()

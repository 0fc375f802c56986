"""How near generation comes to the ideal, and what a rerun and a kill buy again.

    python benchmarks/generation.py CRAWLED_HOME

The home is copied and not changed. A loopback server takes 0.5 s for each reply of ten answers.
"""

import argparse
import asyncio
import json
import math
import multiprocessing
import os
import random
import shutil
import tempfile
import time
import zlib
from multiprocessing.process import BaseProcess
from multiprocessing.queues import Queue
from pathlib import Path
from urllib.request import urlopen

LATENCY, AT_ONCE = 0.5, 64
WORDS = "the a service database change caused errors failed network region load rollout"
# When each request came, and a checksum of it.
Arrivals = list[tuple[float, int]]
_processes = multiprocessing.get_context("spawn")


def realistic_reply() -> bytes:
    dice, choices = random.Random(0), []
    for index in range(10):
        words = [f" {word}" for word in dice.choices(WORDS.split(), k=60)]
        tokens = [{"token": w, "logprob": -dice.random(), "bytes": [*w.encode()]} for w in words]
        choices.append(
            {
                "index": index,
                "message": {"role": "assistant", "content": f"#{''.join(words)}"},
                "logprobs": {"content": [token | {"top_logprobs": [token]} for token in tokens]},
                "finish_reason": "stop",
            }
        )
    usage = {"prompt_tokens": 200, "completion_tokens": 600, "total_tokens": 800}
    reply = {"id": "x", "object": "chat.completion", "created": 0, "model": "m"}
    return json.dumps(reply | {"choices": choices, "usage": usage}, separators=",:").encode()


def serve(ports: "Queue[int]") -> None:
    """POST gives a reply. GET gives the time and a checksum of each POST since the last GET."""
    reply, arrivals = realistic_reply(), []

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                if head.startswith(b"get"):
                    body = json.dumps(arrivals).encode()
                    arrivals.clear()
                else:
                    length = int(head.partition(b"content-length:")[2].split()[0])
                    prompt = zlib.crc32(await reader.readexactly(length))
                    arrivals.append((time.time(), prompt))
                    await asyncio.sleep(LATENCY)
                    body = reply.replace(b"#", b"%d" % prompt)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n")
                writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen() -> None:
        server = await asyncio.start_server(converse, "127.0.0.1", 0, backlog=512)
        ports.put(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


def arrivals(url: str) -> Arrivals:
    with urlopen(url) as response:
        return json.load(response)


def ask(home: Path, limit: int | None, ends: "Queue[float]") -> None:
    from cloudir.evaluation.item_filter import ItemFilter
    from cloudir.evaluation.questions import Planner
    from cloudir.settings import load_settings
    from cloudir.tasks.predict import Asking, predict

    os.environ["CLOUDIR_HOME"] = str(home)
    planner = Planner(load_settings(), ItemFilter(mode="zero-shot", limit=limit))
    assert not predict(Asking(planner), "timed")
    ends.put(time.time())


async def bare_loop(url: str, count: int) -> None:
    """The SDK as its manual has it, with nothing stored."""
    import openai

    numbers = iter(range(count))

    async def work(client: openai.AsyncOpenAI) -> None:
        for number in numbers:
            messages = [{"role": "user", "content": f"Why {number}? " * 90}]
            await client.chat.completions.create(
                model="m", messages=messages, n=10, logprobs=True, top_logprobs=1
            )

    async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:
        await asyncio.gather(*(work(client) for _ in range(AT_ONCE)))


def report(name: str, asked: Arrivals, ended: float) -> None:
    ideal, took = math.ceil(len(asked) / AT_ONCE) * LATENCY, ended - asked[0][0]
    print(f"{name}: {len(asked)} requests in {took:.1f} s, {took / ideal:.2f} times the ideal")


def measure(url: str, home: Path, limit: int | None, bare_requests: int) -> None:
    ends = _processes.Queue()

    def start(version: str) -> BaseProcess:
        entry = f'backend = "openai"\nmodel = "{version}"\nbase_url = "{url}"'
        (home / "cloudir.toml").write_text(f"[models.timed]\n{entry}\nconcurrency = {AT_ONCE}")
        run = _processes.Process(target=ask, args=(home, limit, ends))
        run.start()
        return run

    def finish(run: BaseProcess) -> tuple[Arrivals, float]:
        run.join()
        return arrivals(url), ends.get(timeout=1)

    asked, ended = finish(start("whole"))
    report("cloudir", asked, ended)
    asyncio.run(bare_loop(url, min(len(asked), bare_requests)))
    report("bare SDK loop", arrivals(url), time.time())
    print(f"rerun: {len(finish(start('whole'))[0])} requests")

    run, before = start("killed"), []
    while len(before) < len(asked) / 2 and run.is_alive():
        time.sleep(0.3)
        before += arrivals(url)
    run.kill()
    killed_at = time.time()
    run.join()
    before += arrivals(url)
    after = {prompt for _, prompt in finish(start("killed"))[0]}
    ages = [killed_at - (moment + LATENCY) for moment, prompt in before if prompt in after]
    print(
        f"kill -9 after {len(before)} requests: {len(ages)} asked again, "
        f"of which the oldest was answered {max([0, *ages]):.1f} s before the kill"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--limit", type=int, help="the newest N items of each task")
    parser.add_argument("--bare", type=int, default=640, help="requests of the bare SDK loop")
    options = parser.parse_args()
    ports = _processes.Queue()
    _processes.Process(target=serve, args=(ports,), daemon=True).start()
    url = f"http://127.0.0.1:{ports.get()}/v1"
    print(f"A reply is {len(realistic_reply()) // 1000} KB.")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(options.home / "store", Path(scratch) / "store")
        measure(url, Path(scratch), options.limit, options.bare)


if __name__ == "__main__":
    main()

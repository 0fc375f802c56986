"""Several models at once: their time against one model's, and the budget that they share.

    python benchmarks/side_by_side.py CRAWLED_HOME [--budget]

The home is copied and not changed. Each model has a loopback server that takes 0.5 s for a reply.
A time runs from the first call that a server gets from `cloudir evaluate` to the last reply.
"""

import argparse
import math
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from generation import LATENCY, arrivals, serve

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.models.budget import Ledger
from cloudir.settings import load_settings
from cloudir.settings.models import BASELINES
from cloudir.store.live import Store

AT_ONCE = 16
PRICES = ((2, 8), (1.75, 14), (0.4, 1.6), (0.1, 0.3))
# Stands in for `vllm serve URL --port N`, by passing calls on to the server at URL.
VLLM = """#!{python}
import asyncio, sys
async def pipe(reader, writer):
    while data := await reader.read(1 << 20):
        writer.write(data)
async def connect(reader, writer):
    far = await asyncio.open_connection("127.0.0.1", int(sys.argv[2].split(":")[2].split("/")[0]))
    await asyncio.gather(pipe(reader, far[1]), pipe(far[0], writer))
async def listen():
    port = int(sys.argv[sys.argv.index("--port") + 1])
    await (await asyncio.start_server(connect, "127.0.0.1", port)).serve_forever()
asyncio.run(listen())
"""


def configure(home: Path, models: list[str], more: str = "") -> None:
    """Each model gets a version of its own, so that it has no answers yet."""
    entries = [f"[models.{name}]\nenabled = false" for name in BASELINES]
    entries += [
        f'[models.m{number}]\nversion = "{number} {time.time()}"\n{entry}'
        for number, entry in enumerate(models)
    ]
    (home / "cloudir.toml").write_text("\n".join([*entries, more]))


def hosted(url: str) -> str:
    return f'backend = "openai"\nmodel = "m"\nbase_url = "{url}"\nconcurrency = {AT_ONCE}\n'


def seconds_asking(urls: list[str], items: int) -> tuple[float, float]:
    """The time taken, and the ideal for one model. The scoring that follows is not awaited."""
    from cloudir.evaluation.cost_estimate import estimate_costs

    selection = ItemFilter(task="root_cause", mode="zero-shot", limit=items)
    [each] = estimate_costs(load_settings(), ["m0"], selection)
    options = ["--task", "root_cause", "--mode", "zero-shot", "--limit", str(items)]
    command = [sys.executable, "-m", "cloudir", "evaluate", *options]
    times: list[float] = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while len(times) < each.requests * len(urls):
            if run.poll() is not None:
                sys.exit(run.stderr.read())
            time.sleep(0.5)
            times += [moment for url in urls for moment, _ in arrivals(url)]
        time.sleep(LATENCY)
        run.terminate()
        run.communicate()
    return max(times) + LATENCY - min(times), math.ceil(each.requests / AT_ONCE) * LATENCY


def time_servers(home: Path, urls: list[str]) -> None:
    for count in (1, 4):
        configure(home, [hosted(url) for url in urls[:count]])
        took, ideal = seconds_asking(urls[:count], 20 * AT_ONCE)
        print(f"{count} on their own servers: {took:.1f} s, {took / ideal:.2f} times one's ideal")


def time_workers(home: Path, urls: list[str]) -> None:
    from distributed import Client, LocalCluster

    (vllm := home / "vllm").write_text(VLLM.format(python=sys.executable))
    vllm.chmod(0o755)
    models = [f'backend = "vllm"\nmodel = "{url}"\nconcurrency = {AT_ONCE}' for url in urls]
    cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None, protocol="tcp")
    with cluster, Client(cluster) as client, ExitStack() as workers:
        address, took = cluster.scheduler_address, []
        more = f'[operations]\ndask_scheduler = "{address}"\n[evaluation.vllm]\ncommand = "{vllm}"'
        for count in (1, 2):
            command = f"dask worker {address} --host 127.0.0.1 --nthreads 1 --resources GPU=1"
            command += " --no-nanny --no-dashboard --preload cloudir.tasks.cluster"
            command += " --preload cloudir.models.backends.vllm"
            own_gpus = os.environ | {"XDG_CACHE_HOME": str(home / f"machine-{count}")}
            worker = subprocess.Popen(
                [sys.executable, "-m", *command.split()], env=own_gpus, stderr=subprocess.DEVNULL
            )
            workers.callback(worker.kill)
            client.wait_for_workers(count, timeout=300)
            configure(home, models, more)
            took.append(seconds_asking(urls, 12 * AT_ONCE)[0])
            print(f"2 GPU models, workers: {count}: {took[-1]:.1f} s, {took[-1] / took[0]:.2f}")


def share_budget(home: Path, urls: list[str]) -> None:
    from cloudir.tasks.predict import Asking, plan_requests, predict

    names, selection = (
        ["m0", "m1", "m2", "m3"],
        ItemFilter(task="root_cause", mode="zero-shot", limit=40),
    )
    models = [
        hosted(url) + f"prices = {{ input = {read}, output = {written} }}"
        for url, (read, written) in zip(urls, PRICES, strict=True)
    ]
    for run in range(20):
        configure(home, models, "[evaluation]\nbudget = 0.20")
        settings = load_settings()
        asking = Asking(Planner(settings, selection))
        asking.sender = replace(asking.sender, budget=Ledger(0.20))  # one for each run
        plan_requests(asking, names)
        with ThreadPoolExecutor(len(names)) as threads:
            list(threads.map(partial(predict, asking), names))
        calls = [len(arrivals(url)) for url in urls]
        # By the servers' count: each reply reads 200 tokens and writes 600.
        spent = sum(n * (200 * r + 600 * w) / 1e6 for n, (r, w) in zip(calls, PRICES, strict=True))
        print(f"run {run + 1}: ${spent:.4f} of $0.20; items for each model: {calls}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("--budget", action="store_true", help="share $0.20, 20 times")
    options = parser.parse_args()
    processes = multiprocessing.get_context("spawn")
    ports = processes.Queue()
    for _ in PRICES:
        processes.Process(target=serve, args=(ports,), daemon=True).start()
    urls = [f"http://127.0.0.1:{ports.get()}/v1" for _ in PRICES]
    with tempfile.TemporaryDirectory() as scratch:
        home, os.environ["CLOUDIR_HOME"] = Path(scratch), scratch
        shutil.copytree(options.home / "store", home / "store")
        Store(home).publish()
        if options.budget:
            share_budget(home, urls)
        else:
            time_servers(home, urls)
            time_workers(home, urls[:2])


if __name__ == "__main__":
    main()

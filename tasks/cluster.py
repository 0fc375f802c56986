"""Run one piece of work on a Dask worker, whose results stream back through the scheduler."""

import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any
from uuid import uuid4

import dask
from distributed import Client, Event, KilledWorker, Queue, secede
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.context import TaskRunContext
from prefect_dask.task_runners import DaskTaskRunner

from cloudir.errors import CloudirError
from cloudir.records import Deliver
from cloudir.tasks.workers import WorkerLostError

GPU = "GPU"
_WAIT_SECONDS = 120
# A worker stops spending, and frees its GPU, once the run that collects its results is gone.
_SECONDS_BETWEEN_LOOKS = 2
_BATCHES_IN_TRANSIT = 4

_Work = Callable[[Deliver[Any]], None]


def run_on_cluster(
    scheduler: str,
    work: _Work,
    save: Deliver[Any],
    name: str,
    needs_gpu: bool,
    each_wait: Callable[[], None],
) -> None:
    options = {"timeout": 15, "set_as_default": False}  # several threads have a client each
    with DaskTaskRunner(address=scheduler, client_kwargs=options) as runner:
        client = _connect(runner, scheduler)
        channel = f"cloudir-{uuid4()}"
        results = Queue(channel, client, maxsize=_BATCHES_IN_TRANSIT)
        resources = dask.annotate(resources={GPU: 1} if needs_gpu else {})
        with resources, _without_callers_arguments():
            job = {"name": name, "work": work, "channel": channel, "owner": client.id}
            future = runner.submit(work_remotely, job | {"needs_gpu": needs_gpu})
        last_seen = time.monotonic()
        while not future.wrapped_future.done() or results.qsize():
            if results.qsize():
                save(pickle.loads(results.get()))
                continue
            each_wait()
            if has_worker(client, needs_gpu):
                last_seen = time.monotonic()
                time.sleep(0.1)
            elif time.monotonic() - last_seen < _WAIT_SECONDS:
                time.sleep(1)
            else:
                raise CloudirError(
                    f"No worker at {scheduler} can take this work. Start one with: "
                    f"{worker_command(scheduler)}"
                )
        results.close()
        if isinstance(future.wrapped_future.exception(), KilledWorker):
            raise _lost(name)
        future.result()


def _without_callers_arguments() -> AbstractContextManager[object]:
    """Prefect would send them to the worker too, and a run's budget cannot leave its process."""
    caller = TaskRunContext.get()
    return caller.model_copy(update={"parameters": {}}) if caller else nullcontext()


def worker_command(scheduler: str) -> str:
    return f"dask worker {scheduler} --nthreads 1 --resources {GPU}=1"


def has_worker(client: Client, needs_gpu: bool) -> bool:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return any(not needs_gpu or worker["resources"].get(GPU, 0) >= 1 for worker in workers)


@task(task_run_name="{name} on a worker", cache_policy=NO_CACHE, persist_result=False)
def work_remotely(name: str, work: _Work, channel: str, owner: str, needs_gpu: bool) -> None:
    # Dask would rerun a dead worker's work from its start, and buy its answers again.
    has_begun = Event(channel)
    if has_begun.is_set():
        has_begun.clear()
        raise _lost(name)
    has_begun.set()
    results = Queue(channel)
    if not needs_gpu:
        secede()  # it mostly waits for a server, so the worker may take other work meanwhile

    def deliver(batch: Sequence[Any]) -> None:
        while results.client.run_on_scheduler(_is_connected, owner):
            with suppress(TimeoutError):
                if batch:
                    results.put(pickle.dumps(batch), timeout=_SECONDS_BETWEEN_LOOKS)
                return
        raise CloudirError(f"The run that asked for {name} has ended, so this work is stopped.")

    try:
        deliver([])
        work(deliver)
    finally:
        has_begun.clear()
        results.close()


def _is_connected(client: str, dask_scheduler: Any) -> bool:
    return client in dask_scheduler.clients


def _connect(runner: DaskTaskRunner, scheduler: str) -> Client:
    try:
        return runner.client
    except (OSError, ValueError) as error:
        raise CloudirError(
            f"The Dask scheduler at {scheduler} cannot be reached ({error}). Start it with: "
            "dask scheduler, or remove dask_scheduler from the settings to work on this machine."
        ) from None


def _lost(name: str) -> WorkerLostError:
    return WorkerLostError(
        f"The worker that ran {name} died; its results so far are kept. Look for the cause, "
        "such as too little memory, in that worker's log."
    )

"""The decorator that makes a function a Prefect task."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import State, Task, task
from prefect.cache_policies import NO_CACHE

from cloudir.tasks.workers import WorkerLostError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_RETRIES_AFTER_LOST_WORKER = 3


def step(
    run_name: str,
) -> Callable[[Callable[_Parameters, _Result]], Task[_Parameters, _Result]]:
    """A task that Prefect never caches, since the store alone knows what is done."""
    return task(
        task_run_name=run_name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=_RETRIES_AFTER_LOST_WORKER,
        retry_condition_fn=_lost_its_worker,
    )


def _lost_its_worker(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), WorkerLostError)

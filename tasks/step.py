"""What every task shares."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def step(
    run_name: str,
) -> Callable[[Callable[_Parameters, _Result]], Task[_Parameters, _Result]]:
    """A task that Prefect never caches, since the store alone knows what is done."""
    return task(task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)

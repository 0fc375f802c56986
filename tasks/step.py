"""A flow and its steps are recorded by a Prefect server or, with none, run as plain calls."""

from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any, Generic, ParamSpec, TypeVar

from prefect import Flow, State, Task
from prefect.cache_policies import NO_CACHE
from prefect.settings import get_current_settings

from cloudir.store.holding import kept_open
from cloudir.tasks.workers import WorkerLostError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_RETRIES_AFTER_LOST_WORKER = 3


def is_recorded() -> bool:
    return bool(get_current_settings().api.url)


def runnable(
    part: Flow[_Parameters, _Result] | Task[_Parameters, _Result],
) -> Callable[_Parameters, _Result]:
    return part if is_recorded() else part.fn


class Step(Generic[_Parameters, _Result]):
    """A task that Prefect never caches, since the store alone knows what is done.

    With no server to record it, it is a plain call. `fn` always is.
    """

    def __init__(self, fn: Callable[_Parameters, _Result], run_name: str) -> None:
        self.name, is_async = fn.__name__, bool(iscoroutinefunction(fn))
        self.fn = fn if is_async else _with_store_open(fn)
        self._task = Task(
            self.fn,
            task_run_name=run_name,
            cache_policy=NO_CACHE,
            persist_result=False,
            # What runs on an event loop never goes to a worker.
            retries=0 if is_async else _RETRIES_AFTER_LOST_WORKER,
            retry_condition_fn=_lost_its_worker,
        )

    def __call__(self, *arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        return runnable(self._task)(*arguments, **named)


def step(run_name: str) -> Callable[[Callable[_Parameters, _Result]], Step[_Parameters, _Result]]:
    return lambda function: Step(function, run_name)


def _with_store_open(fn: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """`kept_open()` as a decorator cannot be pickled, and a step goes to Dask with its work."""

    @wraps(fn)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        with kept_open():
            return fn(*arguments, **named)

    return call


def _lost_its_worker(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), WorkerLostError)

"""The decorator that makes a function a Prefect task."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar
from uuid import uuid4

from prefect import State, Task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectConcurrentFuture
from prefect.results import ResultRecord, ResultRecordMetadata  # type: ignore[attr-defined]
from prefect.states import Completed, Failed

from cloudir.tasks.recording import is_recorded
from cloudir.tasks.workers import WorkerLostError

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_RETRIES_AFTER_LOST_WORKER = 3


def step(
    run_name: str,
) -> Callable[[Callable[_Parameters, _Result]], Task[_Parameters, _Result]]:
    """A task that Prefect never caches, since the store alone knows what is done."""
    return lambda function: _Step(
        function,
        task_run_name=run_name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=_RETRIES_AFTER_LOST_WORKER,
        retry_condition_fn=_lost_its_worker,
    )


class _Step(Task[_Parameters, _Result]):
    """A task that is a plain call when there is no server to record it."""

    def __call__(self, *arguments: Any, return_state: bool = False, **named: Any) -> Any:  # type: ignore[override]
        if is_recorded():
            return super().__call__(*arguments, return_state=return_state, **named)  # type: ignore[arg-type]
        if not return_state:
            return self.fn(*arguments, **named)
        try:
            result = self.fn(*arguments, **named)
        except Exception as error:
            return Failed(data=error)
        return Completed(data=ResultRecord(result=result, metadata=ResultRecordMetadata()))

    def submit(self, *arguments: Any, **named: Any) -> Any:
        if is_recorded():
            return super().submit(*arguments, **named)
        thread = ThreadPoolExecutor(1)
        future = thread.submit(self, *arguments, return_state=True, **named)
        thread.shutdown(wait=False)
        return PrefectConcurrentFuture(uuid4(), future)


def _lost_its_worker(task: object, task_run: object, state: State[Any]) -> bool:
    return isinstance(state.result(raise_on_failure=False), WorkerLostError)

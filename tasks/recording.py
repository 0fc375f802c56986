"""A flow runs in one of two ways: recorded by a Prefect server or, with none, as plain calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeAlias, TypeVar
from uuid import uuid4

from prefect import Flow, Task
from prefect.runtime import flow_run
from prefect.settings import get_current_settings

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
Launchable: TypeAlias = Flow[_Parameters, Any]
_run: ContextVar[str | None] = ContextVar("run", default=None)


def is_recorded() -> bool:
    return bool(get_current_settings().api.url)


def runnable(
    part: Flow[_Parameters, _Result] | Task[_Parameters, _Result],
) -> Callable[_Parameters, _Result]:
    return part if is_recorded() else part.fn


def current_run() -> str | None:
    """What a flow and its subflows have in common."""
    return _run.get()


@contextmanager
def new_run() -> Iterator[None]:
    token = _run.set(flow_run.id or str(uuid4()))
    try:
        yield
    finally:
        _run.reset(token)

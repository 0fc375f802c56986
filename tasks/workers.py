"""Run heavy work where it belongs, and save its results here as they come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

from cloudir.errors import CloudirError
from cloudir.models.backends import generate
from cloudir.models.budget import Ledger
from cloudir.models.request import Reply, Workload
from cloudir.models.sending import Sender
from cloudir.records import Deliver
from cloudir.settings import Settings

_Result = TypeVar("_Result")
_budget: ContextVar[Ledger] = ContextVar("budget")


class WorkerLostError(CloudirError):
    """A Dask worker died. What it delivered is saved, and its task starts again from `pending`."""


def run_work(
    settings: Settings,
    work: Callable[[Deliver[_Result]], None],
    save: Deliver[_Result],
    *,
    name: str,
    needs_gpu: bool,
    stays_here: bool = False,
    each_wait: Callable[[], None] = lambda: None,
) -> None:
    """`work` and its results must pickle, and it must not touch the store or the home.

    Work that `stays_here`, such as any on private text, never leaves this machine. While a worker
    has no results, `each_wait` is called, and may raise to end the work.
    """
    scheduler = settings.operations.dask_scheduler
    if not scheduler or stays_here:
        work(save)
        return
    from cloudir.tasks.cluster import run_on_cluster  # Dask takes a second to import

    run_on_cluster(scheduler, work, save, name, needs_gpu, each_wait)


@contextmanager
def new_run(settings: Settings, run: str) -> Iterator[None]:
    """A flow run and its subflows share one budget."""
    token = _budget.set(Ledger(settings.evaluation.budget, run))
    try:
        yield
    finally:
        _budget.reset(token)


def sender_for_run(settings: Settings) -> Sender:
    """Sends requests through the workers."""
    budget = _budget.get(Ledger(settings.evaluation.budget))
    return Sender(settings, budget, partial(_dispatch, settings))


def _dispatch(settings: Settings, workload: Workload, save: Deliver[Reply]) -> None:
    is_private = any(request.is_private for request in workload.requests)
    run_work(
        settings,
        partial(generate, workload),
        save,
        name=workload.name,
        needs_gpu=workload.model.needs_gpu,
        stays_here=is_private or workload.model.backend in ("baseline", "python"),
        each_wait=partial(save, []),
    )

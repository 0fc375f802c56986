"""Run heavy work where it belongs, and save its results here as they come."""

from collections.abc import Callable
from typing import TypeVar

from cloudir.errors import CloudirError
from cloudir.records import Deliver
from cloudir.settings import Settings

_Result = TypeVar("_Result")


class WorkerLostError(CloudirError):
    """A Dask worker died. What it delivered is saved, and its task starts again from `pending`."""


def run_work(
    settings: Settings,
    work: Callable[[Deliver[_Result]], None],
    save: Deliver[_Result],
    *,
    name: str,
    needs_gpu: bool,
    is_private: bool = False,
) -> None:
    """`work` and its results must pickle, and it must not touch the store or the home.

    Work that `is_private` never leaves this machine.
    """
    scheduler = settings.operations.dask_scheduler
    if not scheduler or is_private:
        work(save)
        return
    from cloudir.tasks.cluster import run_on_cluster  # Dask takes a second to import

    run_on_cluster(scheduler, work, save, name, needs_gpu)

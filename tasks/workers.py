"""Run heavy work where it belongs, and save its results here as they come."""

from collections.abc import Callable
from typing import TypeVar

from cloudir.records import Deliver
from cloudir.settings import Settings

_Result = TypeVar("_Result")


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
    work(save)

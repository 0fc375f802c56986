"""One model at a time holds this machine's GPUs, whichever home it works for."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

_log = logging.getLogger(__name__)


def holding_gpus(name: str, each_second: Callable[[], None]) -> AbstractContextManager[object]:
    lock = FileLock(user_cache_path("cloudir", ensure_exists=True) / "gpus.lock")
    with suppress(Timeout):
        return lock.acquire(timeout=1)
    _log.info("%s waits for another model to free the GPUs", name)
    while True:
        each_second()
        with suppress(Timeout):
            return lock.acquire(timeout=1)

"""One model at a time holds this machine's GPUs, whichever home it works for."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

_log = logging.getLogger(__name__)


@contextmanager
def holding_gpus() -> Iterator[None]:
    lock = FileLock(user_cache_path("cloudir", ensure_exists=True) / "gpus.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _log.info("Waiting for another model to free the GPUs")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()

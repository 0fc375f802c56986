"""One model at a time holds this machine's GPUs, whichever home it works for."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

_log = logging.getLogger(__name__)


@contextmanager
def holding_gpus(name: str, each_second: Callable[[], None]) -> Iterator[None]:
    lock = FileLock(user_cache_path("cloudir", ensure_exists=True) / "gpus.lock")
    for second in count():
        with suppress(Timeout):
            lock.acquire(timeout=1)
            break
        if not second:
            _log.info("%s waits for another model to free the GPUs", name)
        each_second()
    try:
        yield
    finally:
        lock.release()

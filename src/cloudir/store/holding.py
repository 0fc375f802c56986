"""One process at a time holds a database. It may keep it open from one transaction to the next.

Opening and closing a file costs more than most transactions. So within `kept_open` a file stays
open, but only while transactions follow each other closely and no other process waits for it.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import duckdb
from filelock import BaseFileLock, FileLock, Timeout

from cloudir.errors import CloudirError
from cloudir.store.engine import WRITABLE, another_connection, briefly_attached

_LOCK_WAIT_SECONDS = 120
_POLL_SECONDS = 0.005
_IDLE_SECONDS, _SECONDS_BETWEEN_LOOKS = 0.2, 0.02


class Database:
    """A file as this process holds it. Its threads take turns."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.RLock()
        self._lock = FileLock(path.with_suffix(".lock"), thread_local=False)
        # Whoever waits for the lock holds this one, which the holder sees and cannot jump.
        self._queue = FileLock(path.with_suffix(".queue.lock"), thread_local=False)
        self._opened = ExitStack()
        self._attached: duckdb.DuckDBPyConnection | None = None
        self._used_at = 0.0

    @contextmanager
    def held(self) -> Iterator[Self]:
        """Wait for the database. A thread may hold it again while it does."""
        with ExitStack() as held:
            try:
                if not self._turn.acquire(timeout=_LOCK_WAIT_SECONDS):
                    raise Timeout(self._lock.lock_file)
                held.callback(self._turn.release)
                if self._attached and self._is_wanted():
                    self.close()
                with ExitStack() as waiting:
                    if not self._lock.is_locked:
                        waiting.enter_context(_acquired(self._queue))
                    held.enter_context(_acquired(self._lock))
            except Timeout:
                raise CloudirError(
                    f"The database {self._path} is in use by another cloudir process, and stayed "
                    f"so for {_LOCK_WAIT_SECONDS} seconds. Let that process end, then run this "
                    "again."
                ) from None
            yield self

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """For a thread that holds the database."""
        try:
            with another_connection(self._attached or self._open()) as connection:
                yield connection
        except BaseException:
            self.close()
            raise
        self._used_at = time.monotonic()
        if not _keepers:
            self._opened.close()

    def close(self) -> None:
        """If this fails, what was committed is in the file's log, which its next use merges."""
        if self._attached:
            with self._turn, suppress(duckdb.Error):
                self._opened.close()

    def _open(self) -> duckdb.DuckDBPyConnection:
        with ExitStack() as opened:
            opened.enter_context(self._lock)
            opened.callback(setattr, self, "_attached", None)
            self._attached = opened.enter_context(briefly_attached(self._path, WRITABLE))
            self._opened = opened.pop_all()
        if _keepers:
            self._opened.callback((closed := threading.Event()).set)
            threading.Thread(target=self._close_when_idle, args=[closed], daemon=True).start()
        return self._attached

    def _close_when_idle(self, closed: threading.Event) -> None:
        while not closed.wait(_SECONDS_BETWEEN_LOOKS):
            with self._turn:
                is_idle = time.monotonic() - self._used_at > _IDLE_SECONDS
                if not closed.is_set() and (is_idle or self._is_wanted()):
                    self.close()

    def _is_wanted(self) -> bool:
        try:
            with self._queue.acquire(blocking=False):
                return False
        except OSError:  # a Timeout is one
            return True


_databases: dict[Path, Database] = {}
_keepers: list[None] = []


def database(path: Path) -> Database:
    path = path.absolute()
    return _databases.get(path) or _databases.setdefault(path, Database(path))


@contextmanager
def kept_open() -> Iterator[None]:
    """Every file is closed when the last such block ends."""
    _keepers.append(None)
    try:
        yield
    finally:
        _keepers.pop()
        if not _keepers:
            close_all()


def close_all() -> None:
    for each in list(_databases.values()):
        each.close()


def _acquired(lock: BaseFileLock) -> AbstractContextManager[object]:
    return lock.acquire(timeout=_LOCK_WAIT_SECONDS, poll_interval=_POLL_SECONDS)

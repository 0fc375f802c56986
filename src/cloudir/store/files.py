"""Where a home keeps its databases, and the locks that guard them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cloudir.atomic import replacing
from cloudir.errors import CloudirError

SNAPSHOT_NAME = "cloudir.duckdb"
LIVE_NAME, VAULT_NAME = "store/live.duckdb", "store/vault.duckdb"
JOBS = ("refresh", "crawl", "evaluation", "judge", "backup")
_LOCK_WAIT_SECONDS = 120
# `serve` takes each job's lock for a moment, when it looks for killed runs.
_JOB_WAIT_SECONDS = 2


class BusyError(CloudirError):
    """Another process is doing the same job in this home."""


def log_of(database: Path) -> Path:
    """DuckDB's write-ahead log, which a crash leaves beside the file."""
    return database.with_name(f"{database.name}.wal")


def replace_with_copy(source: Path, database: Path) -> None:
    with replacing(database) as partial:
        shutil.copyfile(source, partial)
        log_of(database).unlink(missing_ok=True)  # DuckDB would replay the old log on the copy


@contextmanager
def locked(database: Path) -> Iterator[None]:
    """Wait for the database. A thread may lock it again while it holds it."""
    database.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(database.with_suffix(".lock"), is_singleton=True)
    try:
        lock.acquire(timeout=_LOCK_WAIT_SECONDS, poll_interval=0.005)
    except Timeout:
        raise CloudirError(
            f"The database {database} is in use by another cloudir process, and stayed so for "
            f"{_LOCK_WAIT_SECONDS} seconds. Let that process end, then run this again."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def job_lock(home: Path, job: str, wait_seconds: float = _JOB_WAIT_SECONDS) -> Iterator[None]:
    """Held for a whole job. The system frees it when its holder dies, however that happens."""
    (home / "store").mkdir(parents=True, exist_ok=True)
    lock = FileLock(home / "store" / f"{job}.lock")
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise BusyError(f"Another {job} is running in {home}. Let it end first.") from None
    try:
        yield
    finally:
        lock.release()

"""Where a home keeps its databases, and the locks that guard them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cloudir.atomic import replacing
from cloudir.errors import CloudirError, StoreError

SNAPSHOT_NAME = "cloudir.duckdb"
LIVE_NAME, VAULT_NAME = "store/live.duckdb", "store/vault.duckdb"
JOBS = ("refresh", "crawl", "forecast", "evaluation", "judge", "backup")
_LOCK_WAIT_SECONDS = 120
_LEAST_FREE_BYTES = 10**6
# `serve` takes each job's lock for a moment, when it looks for killed runs.
_JOB_WAIT_SECONDS = 2


class BusyError(CloudirError):
    """Another process is doing the same job in this home."""


def log_of(database: Path) -> Path:
    """DuckDB's write-ahead log, which a crash leaves beside the file."""
    return database.with_name(f"{database.name}.wal")


def receipt_of(database: Path) -> Path:
    """An empty file, which shows that the home has had this database."""
    return database.with_suffix(".created")


def check_nothing_is_lost(home: Path) -> None:
    """Only a home that never had a database may get a new, empty one."""
    live, vault = home / LIVE_NAME, home / VAULT_NAME
    restore = "Put the file back, or run cloudir restore with the newest backup."
    if not live.exists():
        traces = [receipt_of(live), log_of(live), home / SNAPSHOT_NAME]
        if any(path.exists() for path in traces) or any(home.glob(f"backups/*/{LIVE_NAME}")):
            raise StoreError(
                f"The store {live} is missing, though this home has had one. {restore} To start "
                "again with no data, set CLOUDIR_HOME to a new folder."
            )
    if not vault.exists() and receipt_of(vault).exists():
        raise StoreError(
            f"{vault} is missing, though this home has had one. {restore} To go on without the "
            f"fetched pages and the annotators' sign-ins, delete {receipt_of(vault)}."
        )


def check_space(home: Path) -> None:
    if home.exists() and shutil.disk_usage(home).free < _LEAST_FREE_BYTES:
        raise StoreError(f"The disk of {home} is full. What was stored is kept. Make room.")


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
        if job == "serve":
            raise BusyError(f"cloudir serve is running in {home}. Stop it first.") from None
        raise BusyError(f"Another {job} is running in {home}. Let it end first.") from None
    try:
        yield
    finally:
        lock.release()

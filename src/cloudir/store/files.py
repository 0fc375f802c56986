"""Where a home keeps its databases, and the locks that guard them."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cloudir.errors import CloudirError, StoreError
from cloudir.store.holding import close_all, database

SNAPSHOT_NAME = "cloudir.duckdb"
LIVE_NAME, VAULT_NAME = "store/live.duckdb", "store/vault.duckdb"
JOBS = ("refresh", "crawl", "forecast", "evaluation", "judge", "backup")
_LEAST_FREE_BYTES = 10**6
# `serve` takes each job's lock for a moment, when it looks for killed runs.
_JOB_WAIT_SECONDS = 2


class BusyError(CloudirError):
    """Another process is doing the same job in this home."""


def make_home(home: Path) -> None:
    """Make a new home its owner's alone. A folder that holds other things keeps its permissions."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if all(path.name == "cloudir.toml" for path in home.iterdir()):
        with suppress(PermissionError):  # another user's folder, in which ours are still private
            home.chmod(0o700)


def store_folder(home: Path) -> Path:
    """The folder of the databases and the locks, which is made if need be."""
    folder = home / "store"
    if not folder.exists():
        make_home(home)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    """An empty folder for copies of private text. Its next use clears what a killed one left."""
    make_home(home)
    folder = home / ".cloudir-scratch"
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            close_all()
            shutil.rmtree(folder)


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


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a database with its file closed, so that it can be copied or replaced."""
    store_folder(path.parents[1])
    with database(path).held() as file:
        file.close()
        yield


def job_lock(
    home: Path, job: str, wait_seconds: float = _JOB_WAIT_SECONDS
) -> AbstractContextManager[object]:
    """Held for a whole job. The system frees it when its holder dies, however that happens."""
    try:
        return FileLock(store_folder(home) / f"{job}.lock").acquire(timeout=wait_seconds)
    except Timeout:
        if job == "serve":
            raise BusyError(f"cloudir serve is running in {home}. Stop it first.") from None
        raise BusyError(f"Another {job} is running in {home}. Let it end first.") from None

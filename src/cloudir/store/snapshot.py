"""Read the published snapshot, which blocks no writer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from cloudir.errors import BadInputError, CloudirError
from cloudir.settings import load_settings
from cloudir.store.engine import READ_ONLY, attach, interruptible, is_file_error, quoted, run
from cloudir.store.files import SNAPSHOT_NAME
from cloudir.store.live import Store
from cloudir.store.schema import live_schema
from cloudir.store.session import Session


def connect(home: Path, judge: str | None = None) -> duckdb.DuckDBPyConnection:
    """Its views show the scores of this judge, or else of the one in the settings."""
    with suppress(BadInputError, OSError):  # results can be read while the settings cannot
        judge = judge or load_settings(home).scoring.judge
    connection = _newest(home)
    if judge:
        run(connection, f"SET VARIABLE judge = {quoted(judge)}")
    return connection


def _newest(home: Path) -> duckdb.DuckDBPyConnection:
    """The newest snapshot, published first if it is missing, damaged or of an older version."""
    path, store = home / SNAPSHOT_NAME, Store(home)
    if path.exists():
        with suppress(duckdb.Error), ExitStack() as if_unfit:
            connection = if_unfit.enter_context(attach(path, READ_ONLY))
            # A snapshot that was copied on its own is all there is.
            if live_schema().is_current(connection) or not store.live_path.exists():
                if_unfit.pop_all()
                return connection
    store.publish()
    return attach(path, READ_ONLY)


@contextmanager
def reading(home: Path, judge: str | None = None) -> Iterator[Session]:
    """A session on the snapshot, which is published again if a query meets a bad part of it."""
    try:
        with connect(home, judge) as connection, interruptible(connection):
            yield Session(connection)
    except duckdb.Error as error:
        if not is_file_error(error):
            raise
        Store(home).publish()
        raise CloudirError(
            f"The snapshot {home / SNAPSHOT_NAME} could not be read: {error}\n"
            "It has been made again from the store, so run this again. If that fails too, check "
            "the store with cloudir doctor."
        ) from None

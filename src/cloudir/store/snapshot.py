"""Read the published snapshot, which blocks no writer."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb

from cloudir.errors import BadInputError, CloudirError
from cloudir.settings import load_settings
from cloudir.store.engine import (
    READ_ONLY,
    attach,
    briefly_attached,
    interruptible,
    is_file_error,
    quoted,
    run,
)
from cloudir.store.files import SNAPSHOT_NAME
from cloudir.store.live import Store
from cloudir.store.schema import live_schema
from cloudir.store.session import Session

_Opener = Callable[[Path, str], AbstractContextManager[duckdb.DuckDBPyConnection]]


def connect(home: Path) -> duckdb.DuckDBPyConnection:
    """For a caller who closes it."""
    return _newest(home, None, attach, ExitStack())


def _newest(
    home: Path, judge: str | None, opened: _Opener, closing: ExitStack
) -> duckdb.DuckDBPyConnection:
    """Its views show the scores of this judge, or else of the one in the settings."""
    with suppress(BadInputError, OSError):  # results can be read while the settings cannot
        judge = judge or load_settings(home).scoring.judge
    if not (connection := _if_fit(home, opened, closing)):
        Store(home).publish()
        connection = closing.enter_context(opened(home / SNAPSHOT_NAME, READ_ONLY))
    if judge:
        run(connection, f"SET VARIABLE judge = {quoted(judge)}")
    return connection


def _if_fit(home: Path, opened: _Opener, closing: ExitStack) -> duckdb.DuckDBPyConnection | None:
    """None if the snapshot is missing, damaged or of an older version."""
    if (path := home / SNAPSHOT_NAME).exists():
        with suppress(duckdb.Error), ExitStack() as if_unfit:
            connection = if_unfit.enter_context(opened(path, READ_ONLY))
            # A snapshot that was copied on its own is all there is.
            if live_schema().is_current(connection) or not Store(home).live_path.exists():
                closing.push(if_unfit.pop_all())
                return connection
    return None


@contextmanager
def reading(home: Path, judge: str | None = None, own_engine: bool = False) -> Iterator[Session]:
    """A session on the snapshot, which is published again if a query meets a bad part of it.

    One that changes DuckDB's settings needs its `own_engine`.
    """
    try:
        with ExitStack() as closing:
            connection = _newest(home, judge, attach if own_engine else briefly_attached, closing)
            with interruptible(connection):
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

"""Read the published snapshot, which blocks no writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from cloudir.errors import CloudirError
from cloudir.store.engine import READ_ONLY, attach
from cloudir.store.files import SNAPSHOT_NAME
from cloudir.store.live import Store
from cloudir.store.schema import live_schema
from cloudir.store.session import Session


def connect(home: Path) -> duckdb.DuckDBPyConnection:
    """The newest snapshot, published first if it is missing or an older version made it."""
    path = home / SNAPSHOT_NAME
    if path.exists():
        connection = _attach(path)
        if live_schema().is_current(connection):
            return connection
        connection.close()
        if not Store(home).live_path.exists():
            return _attach(path)  # a snapshot that was copied on its own is all there is
    Store(home).publish()
    return _attach(path)


@contextmanager
def reading(home: Path) -> Iterator[Session]:
    with connect(home) as connection:
        yield Session(connection)


def _attach(path: Path) -> duckdb.DuckDBPyConnection:
    try:
        return attach(path, READ_ONLY)
    except duckdb.IOException as error:
        raise CloudirError(
            f"The snapshot {path} cannot be opened: {error}\n"
            "Close any program that has it open for writing, or delete it: it is only a copy."
        ) from None

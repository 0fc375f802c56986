"""The writable files. DuckDB allows one process at a time, so each use is short and locked."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import duckdb

from cloudir.atomic import copy_atomically, replacing
from cloudir.errors import StoreError
from cloudir.store import backups
from cloudir.store.engine import WRITABLE, briefly_attached, is_file_error, run
from cloudir.store.files import (
    LIVE_NAME,
    SNAPSHOT_NAME,
    VAULT_NAME,
    check_nothing_is_lost,
    log_of,
    receipt_of,
    store_folder,
)
from cloudir.store.holding import Database, database
from cloudir.store.schema import Schema, live_schema, stored_format, vault_schema
from cloudir.store.session import Session

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def _alone(
    method: Callable[Concatenate[Session, _Parameters], _Result],
) -> Callable[Concatenate["Store", _Parameters], _Result]:
    def call(store: "Store", /, *given: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        with store.transaction() as session:
            return method(session, *given, **named)

    return call


@dataclass(frozen=True)
class Store:
    home: Path

    # One statement on the live file, in a transaction of its own.
    execute = _alone(Session.execute)
    rows = _alone(Session.rows)
    records = _alone(Session.records)
    values = _alone(Session.values)
    append = _alone(Session.append)
    advance = _alone(Session.advance)

    @property
    def live_path(self) -> Path:
        return self.home / LIVE_NAME

    @property
    def vault_path(self) -> Path:
        return self.home / VAULT_NAME

    def transaction(self) -> AbstractContextManager[Session]:
        """The live file. Never hold it across a network call or a model call."""
        return self._transaction(self.live_path, live_schema())

    def vault(self) -> AbstractContextManager[Session]:
        """What stays out of the snapshot: documents, thinking, embeddings and sign-in tokens."""
        return self._transaction(self.vault_path, vault_schema())

    def publish(self) -> None:
        """Replace the snapshot in one step, so that a reader sees the old one or the new."""
        with self._held(self.live_path) as live:
            with self._connect(self.live_path, live_schema()) as connection:
                run(connection, "CHECKPOINT cloudir")
            live.close()  # DuckDB loses its own lock on a file that this process copies
            try:
                log_of(self.home / SNAPSHOT_NAME).unlink(missing_ok=True)  # DuckDB would replay it
                copy_atomically(self.live_path, self.home / SNAPSHOT_NAME)
            except OSError as error:
                raise StoreError(
                    f"The snapshot in {self.home} cannot be written ({error.strerror}). What was "
                    "stored is kept. Make room for one more copy of the store."
                ) from None

    def _held(self, path: Path) -> AbstractContextManager[Database]:
        store_folder(self.home)
        return database(path).held()

    @contextmanager
    def _transaction(self, path: Path, schema: Schema) -> Iterator[Session]:
        with self._held(path), self._connect(path, schema) as connection:
            run(connection, "BEGIN")
            yield Session(connection)
            run(connection, "COMMIT")

    @contextmanager
    def _connect(self, path: Path, schema: Schema) -> Iterator[duckdb.DuckDBPyConnection]:
        check_nothing_is_lost(self.home)
        try:
            if not path.exists():
                _create(path, schema)
            if not receipt_of(path).exists():
                receipt_of(path).touch()
            with database(path).connection() as connection:
                if schema.is_current(connection):
                    yield connection
                    return
                version, _ = stored_format(connection)
            if not version:
                raise StoreError(
                    f"{path} is not the database that cloudir made, as it has none of its tables. "
                    "Run cloudir restore with the newest backup."
                )
            if version < len(schema.migrations):
                backups.back_up(self.home, self.home / "backups", "before-migration")
            with database(path).connection() as connection:
                schema.upgrade(connection)
                run(connection, "CHECKPOINT cloudir")
                yield connection
        except duckdb.Error as error:
            if not is_file_error(error):
                raise
            raise StoreError(
                f"The database {path} is in use, or cannot be read or written: {error}\n"
                "What was committed is kept. Check the disk's free space, and close whatever has "
                f"this file open: {self.home / SNAPSHOT_NAME} is the one to query. If cloudir "
                "doctor finds it damaged, run cloudir restore."
            ) from None


def _create(path: Path, schema: Schema) -> None:
    """Atomically, since a file whose creation was interrupted could never be opened."""
    with replacing(path) as partial:
        log_of(partial).unlink(missing_ok=True)
        with briefly_attached(partial, WRITABLE) as connection:
            schema.upgrade(connection)
            run(connection, "CHECKPOINT cloudir")

"""The writable files. DuckDB allows one process at a time, so each use is short and locked."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from cloudir.atomic import replacing
from cloudir.errors import CloudirError
from cloudir.store import backups
from cloudir.store.engine import WRITABLE, briefly_attached, run
from cloudir.store.files import (
    LIVE_NAME,
    SNAPSHOT_NAME,
    VAULT_NAME,
    job_lock,
    locked,
    log_of,
    replace_with_copy,
)
from cloudir.store.schema import Schema, live_schema, stored_format, vault_schema
from cloudir.store.session import Session


@dataclass(frozen=True)
class Store:
    home: Path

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
        with locked(self.live_path):
            with self._connect(self.live_path, live_schema()) as connection:
                run(connection, "CHECKPOINT cloudir")
            replace_with_copy(self.live_path, self.home / SNAPSHOT_NAME)

    def back_up(self, folder: Path, nights: int | None) -> Path:
        """A backup outside a flow, which must take the job's lock itself."""
        with job_lock(self.home, "backup"):
            return backups.back_up(self.home, folder, nights=nights)

    def restore(self, backup: Path) -> tuple[backups.Manifest, Path | None]:
        """Restore a backup, and publish its snapshot."""
        restored = backups.restore(self.home, backup)
        self.publish()
        return restored

    @contextmanager
    def _transaction(self, path: Path, schema: Schema) -> Iterator[Session]:
        with locked(path), self._connect(path, schema) as connection:
            run(connection, "BEGIN")
            yield Session(connection)
            run(connection, "COMMIT")

    @contextmanager
    def _connect(self, path: Path, schema: Schema) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            if not path.exists():
                _create(path, schema)
            with briefly_attached(path, WRITABLE) as connection:
                if schema.is_current(connection):
                    yield connection
                    return
                version, _ = stored_format(connection)
            if version < len(schema.migrations):
                backups.back_up(self.home, self.home / "backups", "before-migration")
            with briefly_attached(path, WRITABLE) as connection:
                schema.upgrade(connection)
                yield connection
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise CloudirError(
                f"The database {path} is in use, or cannot be read or written: {error}\n"
                "What was committed is kept. Check the disk's free space, and close whatever has "
                f"this file open: {self.home / SNAPSHOT_NAME} is the one to query."
            ) from None


def _create(path: Path, schema: Schema) -> None:
    """Atomically, since a file whose creation was interrupted could never be opened."""
    with replacing(path) as partial:
        log_of(partial).unlink(missing_ok=True)
        with briefly_attached(partial, WRITABLE) as connection:
            schema.upgrade(connection)
            run(connection, "CHECKPOINT cloudir")

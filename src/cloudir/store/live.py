"""The writable files. DuckDB allows one process at a time, so each use is short and locked."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from cloudir.errors import CloudirError
from cloudir.store.engine import WRITABLE, attach, run
from cloudir.store.schema import Schema, live_schema, vault_schema
from cloudir.store.session import Session

SNAPSHOT_NAME = "cloudir.duckdb"
_LOCK_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Store:
    home: Path

    @property
    def live_path(self) -> Path:
        return self.home / "store" / "live.duckdb"

    @property
    def vault_path(self) -> Path:
        return self.home / "store" / "vault.duckdb"

    def transaction(self) -> AbstractContextManager[Session]:
        """The live file. Never hold it across a network call or a model call."""
        return self._open(self.live_path, live_schema())

    def vault(self) -> AbstractContextManager[Session]:
        """What stays out of the snapshot: documents, thinking, embeddings and sign-in tokens."""
        return self._open(self.vault_path, vault_schema())

    def publish(self) -> None:
        """Replace the snapshot in one step, so that a reader sees the old one or the new."""
        snapshot = self.home / SNAPSHOT_NAME
        draft = self.live_path.with_name("snapshot.draft")
        with self._locked(self.live_path):
            with self._connect(self.live_path, live_schema()) as connection:
                run(connection, "CHECKPOINT cloudir")
            try:
                shutil.copyfile(self.live_path, draft)
                with draft.open("rb+") as copy:
                    os.fsync(copy.fileno())
                snapshot.with_suffix(".duckdb.wal").unlink(missing_ok=True)
                draft.replace(snapshot)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def _open(self, path: Path, schema: Schema) -> Iterator[Session]:
        with self._locked(path), self._connect(path, schema) as connection:
            run(connection, "BEGIN")
            yield Session(connection)
            run(connection, "COMMIT")

    @contextmanager
    def _locked(self, path: Path) -> Iterator[None]:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=_LOCK_WAIT_SECONDS, poll_interval=0.005)
        except Timeout:
            raise CloudirError(
                f"The database {path} is in use by another cloudir process, and stayed so for "
                f"{_LOCK_WAIT_SECONDS} seconds. Let that process end, then run this again."
            ) from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _connect(self, path: Path, schema: Schema) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            connection = attach(path, WRITABLE)
        except duckdb.IOException as error:
            raise CloudirError(
                f"The database {path} is in use or cannot be read: {error}\n"
                f"Close whatever has it open, and query {self.home / SNAPSHOT_NAME} instead."
            ) from None
        with connection:
            if not schema.is_current(connection):
                schema.upgrade(connection)
            yield connection

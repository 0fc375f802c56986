"""Backups: a folder with the two databases, the settings, and a manifest of checksums."""

import hashlib
import shutil
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from pydantic import BaseModel, ValidationError

from cloudir.atomic import copy_atomically, replacing, write_atomically
from cloudir.errors import BadInputError, CloudirError
from cloudir.store.engine import READ_ONLY, WRITABLE, attach, run
from cloudir.store.files import (
    JOBS,
    LIVE_NAME,
    VAULT_NAME,
    job_lock,
    locked,
    log_of,
    replace_with_copy,
)
from cloudir.store.schema import live_schema, vault_schema

_SETTINGS_NAME, _MANIFEST_NAME = "cloudir.toml", "manifest.json"
_SCHEMAS = {LIVE_NAME: live_schema, VAULT_NAME: vault_schema}
_TABLES = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'internal' ORDER BY 1"


class Contents(BaseModel):
    sha256: str
    rows: dict[str, int]


class Manifest(BaseModel):
    databases: dict[str, Contents]

    @property
    def rows(self) -> int:
        return sum(sum(contents.rows.values()) for contents in self.databases.values())


def back_up(home: Path, folder: Path, reason: str = "backup", nights: int | None = None) -> Path:
    """Copy the store into a new folder in `folder`. With `nights`, prune the older ones."""
    if not (home / LIVE_NAME).exists():
        raise BadInputError(f"{home} holds no store to back up. Check CLOUDIR_HOME.")
    backup = folder / _new_name(reason)
    try:
        with replacing(backup, series=reason) as copy:
            _copy_home(home, copy)
            contents = {name: _checkpoint(copy / name) for name in _databases(copy)}
            manifest = Manifest(databases=contents).model_dump_json(indent=2)
            write_atomically(copy / _MANIFEST_NAME, manifest.encode())
    except duckdb.Error as error:
        raise CloudirError(
            f"The store in {home} could not be backed up: {error}\n"
            "Check the disk's free space. If the store is damaged, run cloudir restore."
        ) from None
    if nights:
        prune(folder, nights)
    return backup


def prune(folder: Path, nights: int) -> None:
    """Keep the backups of the newest days that have any, however many a day has."""
    backups = [manifest.parent for manifest in folder.glob(f"backup-*/{_MANIFEST_NAME}")]
    days = {backup: backup.name.partition("T")[0] for backup in backups}
    kept = sorted(set(days.values()))[-nights:]
    for backup in backups:
        if days[backup] not in kept:
            shutil.rmtree(backup)


def restore(home: Path, backup: Path) -> tuple[Manifest, Path | None]:
    """Put a verified backup in the store's place. Returns where the store that it replaced went."""
    manifest = verify(backup)
    with ExitStack() as held:
        for job in JOBS:
            held.enter_context(job_lock(home, job))
        for name in _SCHEMAS:
            held.enter_context(locked(home / name))
        # Copied as it is, unchecked, since a damaged store is the usual reason to restore.
        replaced = home / "backups" / _new_name("replaced") if _databases(home) else None
        if replaced:
            _copy_home(home, replaced)
        for name in _SCHEMAS:
            if name in manifest.databases:
                replace_with_copy(backup / name, home / name)
            else:
                (home / name).unlink(missing_ok=True)
                log_of(home / name).unlink(missing_ok=True)
    if (backup / _SETTINGS_NAME).exists() and not (home / _SETTINGS_NAME).exists():
        copy_atomically(backup / _SETTINGS_NAME, home / _SETTINGS_NAME)
    return manifest, replaced


def verify(backup: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((backup / _MANIFEST_NAME).read_bytes())
    except (OSError, ValidationError):
        raise BadInputError(
            f"{backup} has no readable {_MANIFEST_NAME}. Name a folder that cloudir backup made."
        ) from None
    for name in {LIVE_NAME, *_databases(backup), *manifest.databases}:
        path, listed = backup / name, manifest.databases.get(name)
        is_intact = name in _SCHEMAS and listed and path.exists() and _sha256(path) == listed.sha256
        if is_intact:
            with attach(path, READ_ONLY) as connection:
                _SCHEMAS[name]().is_current(connection)  # refuses a newer format
                is_intact = listed and _rows(connection) == listed.rows
        if not is_intact:
            raise BadInputError(
                f"{path} is missing or differs from the backup's manifest. Nothing was restored; "
                "try another backup."
            )
    return manifest


def _copy_home(home: Path, target: Path) -> None:
    # Steps write the vault first, so copying it last gets all that the live file refers to.
    for name in _databases(home):
        with locked(home / name):
            copy_atomically(home / name, target / name)
            if log_of(home / name).exists():
                copy_atomically(log_of(home / name), log_of(target / name))
    if (home / _SETTINGS_NAME).exists():
        copy_atomically(home / _SETTINGS_NAME, target / _SETTINGS_NAME)


def _checkpoint(copy: Path) -> Contents:
    """Merge a copy's write-ahead log into it, and return its checksum and row counts."""
    with attach(copy, WRITABLE) as connection:
        run(connection, "CHECKPOINT cloudir")
        rows = _rows(connection)
    return Contents(sha256=_sha256(copy), rows=rows)


def _rows(connection: duckdb.DuckDBPyConnection) -> dict[str, int]:
    # Hashing makes DuckDB read every block, and so test each block's own checksum.
    count = "SELECT count(*), bit_xor(hash(every_row)) FROM internal.{} AS every_row"
    tables = [name for (name,) in connection.sql(_TABLES).fetchall()]
    return {table: connection.sql(count.format(table)).fetchall()[0][0] for table in tables}


def _databases(folder: Path) -> list[str]:
    return [name for name in _SCHEMAS if (folder / name).exists()]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _new_name(reason: str) -> str:
    return f"{reason}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"[:-3]

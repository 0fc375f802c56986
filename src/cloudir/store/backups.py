"""Backups: a folder with the two databases, the settings, and a manifest of checksums."""

import hashlib
import re
import shlex
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from pydantic import BaseModel, ValidationError

from cloudir.atomic import copy_atomically, replacing, write_atomically
from cloudir.errors import BadInputError, StoreError
from cloudir.store.engine import READ_ONLY, WRITABLE, attach, count_rows, run
from cloudir.store.files import (
    JOBS,
    LIVE_NAME,
    VAULT_NAME,
    check_nothing_is_lost,
    job_lock,
    locked,
    log_of,
    receipt_of,
)
from cloudir.store.schema import live_schema, vault_schema

_SETTINGS_NAME, _MANIFEST_NAME = "cloudir.toml", "manifest.json"
_SCHEMAS = {LIVE_NAME: live_schema, VAULT_NAME: vault_schema}
_FILES = [name + ending for name in _SCHEMAS for ending in ("", ".wal")]


class Contents(BaseModel):
    sha256: str
    rows: dict[str, int] | None = None


class Manifest(BaseModel):
    """A store that `restore` set aside may be damaged, so it has checksums but no row counts.

    `number` gives the order of a folder's backups, whatever times their names have.
    """

    databases: dict[str, Contents]
    number: int = 0

    @property
    def rows(self) -> int:
        return sum(sum((contents.rows or {}).values()) for contents in self.databases.values())


@dataclass(frozen=True)
class Restored:
    rows: int
    replaced: Path | None
    unused_settings: Path | None


def back_up(home: Path, folder: Path, reason: str = "backup", nights: int | None = None) -> Path:
    """Copy the store into a new folder in `folder`. With `nights`, prune the older ones."""
    check_nothing_is_lost(home)
    if not (home / LIVE_NAME).exists():
        raise BadInputError(f"{home} holds no store to back up. Check CLOUDIR_HOME.")
    try:
        backup = _copy_home(home, folder, reason)
    except duckdb.Error as error:
        raise StoreError(
            f"The store in {home} could not be backed up: {error}\n"
            "Check the disk's free space. If the store is damaged, run cloudir restore."
        ) from None
    if nights:
        prune(folder, nights)
    return backup


def backups_in(folder: Path) -> list[Path]:
    """Those that `cloudir backup` made, the oldest first."""
    backups = (manifest.parent for manifest in folder.glob(f"backup-*/{_MANIFEST_NAME}"))
    return sorted(backups, key=lambda backup: (_number(backup), backup))


def _number(backup: Path) -> int:
    try:
        return _read_manifest(backup).number
    except BadInputError:
        return 0


def times_of_backups(folder: Path) -> list[datetime]:
    """By their names, as copying a backup changes its files' times."""
    stamps = (re.match(r"backup-(.{10}T\d{6})", each.name) for each in backups_in(folder))
    return [datetime.fromisoformat(f"{stamp[1]}Z") for stamp in stamps if stamp]


def prune(folder: Path, nights: int) -> None:
    """Keep the backups of the newest days that have any, however many a day has."""
    days = {backup: backup.name.partition("T")[0] for backup in backups_in(folder)}
    kept = list(dict.fromkeys(reversed(days.values())))[:nights]
    for backup, day in days.items():
        if day not in kept:
            shutil.rmtree(backup)


def restore(home: Path, backup: Path, catch_up: Callable[[], object] = lambda: None) -> Restored:
    """Put a verified backup in the store's place, and set aside the store that was there.

    Nothing else can use the store until `catch_up` has returned.
    """
    manifest = verify(backup)
    with ExitStack() as held:
        for job in JOBS:
            held.enter_context(job_lock(home, job))
        for name in _SCHEMAS:
            held.enter_context(locked(home / name))
        replaced = None
        if _databases(home):  # unopened, since a damaged store is the usual reason to restore
            replaced = _copy_home(home, home / "backups", "replaced", unopened=True)
        for name in _SCHEMAS:
            log_of(home / name).unlink(missing_ok=True)  # DuckDB would replay it on the copy
            if name not in manifest.databases:
                (home / name).unlink(missing_ok=True)
                receipt_of(home / name).unlink(missing_ok=True)
        for name in manifest.databases:
            copy_atomically(backup / name, home / name)
        theirs, ours = backup / _SETTINGS_NAME, home / _SETTINGS_NAME
        if theirs.exists() and not ours.exists():
            copy_atomically(theirs, ours)
        catch_up()
    is_unused = theirs.exists() and theirs.read_bytes() != ours.read_bytes()
    return Restored(manifest.rows, replaced, theirs if is_unused else None)


def verify(backup: Path) -> Manifest:
    manifest = _read_manifest(backup)
    for name in {*_databases(backup), *manifest.databases} or {LIVE_NAME}:
        path, listed = backup / name, manifest.databases.get(name)
        is_intact = name in _FILES and listed and path.exists() and _sha256(path) == listed.sha256
        if is_intact and listed and listed.rows is not None:
            with attach(path, READ_ONLY) as connection:
                _SCHEMAS[name]().is_current(connection)  # refuses a newer format
                is_intact = count_rows(connection) == listed.rows
        if not is_intact:
            raise BadInputError(
                f"{path} is missing or differs from the backup's manifest. Nothing was restored; "
                "try another backup."
            )
    return manifest


def _read_manifest(backup: Path) -> Manifest:
    path = backup / _MANIFEST_NAME
    try:
        return Manifest.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        raise BadInputError(
            f"{backup} has no readable {_MANIFEST_NAME}. Name a folder that cloudir backup made. "
            "If this one is a copy of a home, make a backup of it first, with: "
            f"CLOUDIR_HOME={shlex.quote(str(backup))} cloudir backup FOLDER"
        ) from None


def _copy_home(home: Path, folder: Path, reason: str, unopened: bool = False) -> Path:
    backup = folder / f"{reason}-{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"[:-3]
    with replacing(backup, series=reason) as copy:
        copy.mkdir(mode=0o700)
        # Steps write the vault first, so copying it last gets all that the live file refers to.
        for name in _databases(home):
            with locked(home / name):
                copy_atomically(home / name, copy / name)
                if log_of(home / name).exists():
                    copy_atomically(log_of(home / name), log_of(copy / name))
        if (home / _SETTINGS_NAME).exists():
            copy_atomically(home / _SETTINGS_NAME, copy / _SETTINGS_NAME)
        rows = {} if unopened else {name: _checkpoint(copy / name) for name in _databases(copy)}
        copied = [name for name in _FILES if (copy / name).exists()]
        contents = {n: Contents(sha256=_sha256(copy / n), rows=rows.get(n)) for n in copied}
        number = 1 + max(map(_number, backups_in(folder)), default=0)
        manifest = Manifest(databases=contents, number=number).model_dump_json(indent=2)
        write_atomically(copy / _MANIFEST_NAME, manifest.encode())
    return backup


def _checkpoint(copy: Path) -> dict[str, int]:
    """Merge a copy's write-ahead log into it, and return its row counts."""
    with attach(copy, WRITABLE) as connection:
        run(connection, "CHECKPOINT cloudir")
        rows = count_rows(connection)
        if not rows:
            raise duckdb.CatalogException(f"{copy.name} has none of its tables.")
    return rows


def _databases(folder: Path) -> list[str]:
    return [name for name in _SCHEMAS if (folder / name).exists()]


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

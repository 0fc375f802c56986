"""Whether this machine has what the settings ask for. It spends nothing and changes nothing."""

import asyncio
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import duckdb

from cloudir.errors import CloudirError
from cloudir.models.requirements import gpus, unmet_requirements
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.sources.browser import CHROMIUM_NAMES
from cloudir.store.backups import backups_in, times_of_backups
from cloudir.store.engine import READ_ONLY, attach, count_rows
from cloudir.store.files import LIVE_NAME, SNAPSHOT_NAME, VAULT_NAME, check_nothing_is_lost, locked
from cloudir.store.schema import Schema, live_schema, vault_schema

_LEAST_FREE_BYTES = 2 * 10**9
_WAIT_SECONDS = 10


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "warning", "problem"]
    detail: str


def findings(settings: Settings) -> Iterator[Finding]:
    yield _disk(settings)
    yield _store(settings.home)
    yield _permissions(settings)
    yield _backups(settings)
    yield _browser(settings)
    yield Finding("gpu", "ok", f"{len(gpus()) or 'None'} found.")
    for name, model in settings.chosen_models().items():
        if model.backend != "baseline":
            yield _model(settings, name, model)
    if os.environ.get("PREFECT_API_URL"):
        yield _prefect()
    if settings.operations.dask_scheduler:
        yield _cluster(settings.operations.dask_scheduler)
    if not any(settings.alerts.model_dump().values()):
        yield Finding("alerts", "warning", "No alert is sent if a refresh fails. Fill in [alerts].")


def _disk(settings: Settings) -> Finding:
    folder = _nearest_existing(settings.home)
    if not os.access(folder, os.W_OK):
        return Finding("disk", "problem", f"{folder} is not writable. Set CLOUDIR_HOME elsewhere.")
    free = shutil.disk_usage(folder).free
    # Publishing and backing up each need room for one more copy.
    wanted = _LEAST_FREE_BYTES + 2 * sum(p.stat().st_size for p in folder.glob("store/*.duckdb"))
    detail = f"{free / 1e9:.1f} GB free."
    if free < wanted:
        return Finding("disk", "problem", f"{detail} Make room for {wanted / 1e9:.1f} GB.")
    return Finding("disk", "ok", detail)


def _store(home: Path) -> Finding:
    """Reads every row of both databases, which tests the checksum of every block."""
    schemas = {home / LIVE_NAME: live_schema(), home / VAULT_NAME: vault_schema()}
    paths = [path for path in schemas if path.exists()]
    try:
        check_nothing_is_lost(home)
        for path in paths:
            with locked(path):
                if fault := _damage(path, schemas[path]):
                    return Finding("store", "problem", f"{fault} If damaged: cloudir restore.")
    except CloudirError as error:
        return Finding("store", "problem", str(error))
    snapshot = home / SNAPSHOT_NAME
    if snapshot.exists() and (fault := _damage(snapshot, live_schema())):
        return Finding("store", "warning", f"{fault} It is only a copy: delete it.")
    if not paths:
        return Finding("store", "ok", "None yet; cloudir refresh makes it.")
    return Finding("store", "ok", f"{sum(path.stat().st_size for path in paths) / 1e6:.0f} MB.")


def _damage(database: Path, schema: Schema) -> str | None:
    try:
        with attach(database, READ_ONLY) as connection:
            schema.is_current(connection)  # refuses a newer format
            return None if count_rows(connection) else f"{database} has none of its tables."
    except duckdb.Error as error:
        return f"{database} cannot be read ({error})."


def _permissions(settings: Settings) -> Finding:
    home = settings.home
    elsewhere = [each for each in backups_in(settings.backup_folder) if home not in each.parents]
    folders = [home, *elsewhere] if (home / LIVE_NAME).exists() else elsewhere
    if exposed := [str(folder) for folder in folders if folder.stat().st_mode & 0o077]:
        remedy = f"Run: chmod 700 {shlex.join(exposed)}"
        return Finding("permissions", "warning", f"Other users can look into the data. {remedy}")
    return Finding("permissions", "ok", "Only the home's owner can read the data.")


def _backups(settings: Settings) -> Finding:
    folder, home = settings.backup_folder, settings.home
    try:
        nearest = _nearest_existing(folder)
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        remedy = "Correct its owner, or backup_folder under [operations]."
        return Finding("backups", "problem", f"{folder}: {error.strerror}. {remedy}")
    faults, made = [], times_of_backups(folder)
    if nearest.stat().st_dev == _nearest_existing(home).stat().st_dev:
        faults.append(
            "The backups are on the same disk as the store, and would be lost with it. Set "
            "backup_folder under [operations] to a folder on another disk."
        )
    newest = f"The newest is of {made[-1]:%Y-%m-%d %H:%M} UTC" if made else "There is none yet"
    due = datetime.now(UTC) - timedelta(hours=settings.operations.overdue_hours)
    if made and made[-1] < due:
        faults.append(f"{newest}, which is old. Run cloudir backup; serve does so every night.")
    elif not made and (home / LIVE_NAME).exists():
        faults.append(f"{newest}. Run cloudir backup; serve does so every night.")
    return Finding("backups", "warning" if faults else "ok", " ".join(faults) or f"{newest}.")


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if path.exists())


def _browser(settings: Settings) -> Finding:
    chromium, driver = settings.crawl.chromium, settings.crawl.chromedriver or "chromedriver"
    if any(map(shutil.which, [chromium] if chromium else CHROMIUM_NAMES)) and shutil.which(driver):
        return Finding("browser", "ok", "Chromium and its driver are installed.")
    is_needed = any(source.browser for source in settings.chosen_sources().values())
    return Finding(
        "browser",
        "problem" if is_needed else "warning",
        "A site that needs its scripts cannot be crawled. Install chromium and chromium-driver, "
        "or set chromium and chromedriver under [crawl].",
    )


def _model(settings: Settings, name: str, model: ModelSettings) -> Finding:
    check = f"model {name}"
    if model.is_retired:
        return Finding(check, "warning", f"Retired on {model.retired}. Set enabled = false.")
    if settings.operations.dask_scheduler:
        return Finding(check, "ok", "It runs on a worker; run cloudir doctor there too.")
    if lacks := unmet_requirements(settings, name):
        return Finding(check, "problem", " ".join(lacks.values()))
    if not model.base_url:
        return Finding(check, "ok", f"It runs here. Try it with: cloudir models check {name}")
    from cloudir.models.backends.openai.connection import list_models
    from cloudir.models.backends.openai.refusals import CallError

    try:
        asyncio.run(list_models(model, _WAIT_SECONDS))
    except CloudirError as error:
        return Finding(check, "problem", str(error))
    except CallError as failure:
        if not failure.status or "invalid_api_key" in failure.message:
            return Finding(check, "problem", failure.explain(name, model))
        # Some servers refuse this list to a key that they take for answers.
        advice = f"Try it and its key with: cloudir models check {name}"
        said = f"Its server does not list its models (HTTP {failure.status})."
        return Finding(check, "warning", f"{said} {advice}")
    return Finding(check, "ok", "Its server answers.")


def _prefect() -> Finding:
    from cloudir.deployments.launch import check_connection

    try:
        check_connection()
    except CloudirError as error:
        return Finding("prefect", "problem", str(error))
    return Finding("prefect", "ok", f"{os.environ['PREFECT_API_URL']} answers.")


def _cluster(scheduler: str) -> Finding:
    from distributed import Client

    from cloudir.tasks.cluster import has_worker, worker_command

    try:
        with Client(scheduler, timeout=_WAIT_SECONDS) as client:
            is_ready = has_worker(client, needs_gpu=True)
    except (OSError, ValueError):
        return Finding("dask", "problem", f"{scheduler} cannot be reached. Run: dask scheduler")
    if not is_ready:
        return Finding("dask", "problem", f"It has no GPU worker. Run: {worker_command(scheduler)}")
    return Finding("dask", "ok", f"{scheduler} has a GPU worker.")

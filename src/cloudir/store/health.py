"""How each part of each job last ended. `status`, the alerts and the site all read this.

It is a file beside the databases, because it must also tell that they cannot be used.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from cloudir.atomic import write_atomically
from cloudir.errors import Problem, describe
from cloudir.store.files import BusyError, job_lock, store_folder

# The jobs that run with nobody watching. Their problems are sent as alerts, and fail `status`.
UNATTENDED = ("refresh", "backup", "serve")
# The part that stands for a whole run: it has a problem if the run did not reach its end.
WHOLE_RUN = "run"
KILLED = (
    "Its process was killed, perhaps for memory or by a restart. What it had stored is kept, and "
    "the next run goes on from there."
)
_SPARE_BYTES = 16_000


class Undelivered(BaseModel):
    reason: str
    kills: list[Problem]
    """They are tried again from here. Any other problem is, by each run that still has it."""


class Health(BaseModel):
    outcomes: dict[str, dict[str, list[Problem]]] = {}
    """By job, and then by part, such as a source, a model or a step."""
    sent: dict[str, list[str]] = {}
    """By channel, the headlines of the alerts whose problems have not ended."""
    undelivered: dict[str, Undelivered] = {}
    """By channel, if it refused the last alert."""

    def problems(self, *jobs: str) -> list[Problem]:
        parts = (part for job in jobs for part in self.outcomes.get(job, {}).values())
        return list(dict.fromkeys(problem for part in parts for problem in part))


def read_health(home: Path) -> Health:
    try:
        return Health.model_validate_json(_path(home).read_bytes())
    except FileNotFoundError:
        return Health()
    except ValidationError:
        message = f"{_path(home)} was damaged, so how it ended is not known. Run cloudir refresh."
        return Health(outcomes={"refresh": {WHOLE_RUN: [Problem("run", "refresh", message)]}})


@contextmanager
def changing_health(home: Path) -> Iterator[Health]:
    """The block runs even if its changes cannot be saved, so that an alert still goes out."""
    health = None
    try:
        store_folder(home)
        with FileLock(_path(home).with_suffix(".lock")):
            yield (health := read_health(home))
            _write(_path(home), health.model_dump_json(indent=1).encode())
    except OSError as error:
        logging.getLogger(__name__).warning("The outcome was not saved. %s", describe(error))
        if health is None:
            yield Health()


def record_outcomes(home: Path, job: str, parts: Mapping[str, list[Problem]]) -> None:
    """A part that was not tried keeps its outcome, unless an unattended job has run to its end."""
    with changing_health(home) as health:
        is_whole = job in UNATTENDED and parts.get(WHOLE_RUN) == []
        health.outcomes[job] = ({} if is_whole else health.outcomes.get(job, {})) | dict(parts)


def forget_outcomes(home: Path, job: str) -> None:
    with changing_health(home) as health:
        health.outcomes.pop(job, None)


def marker_path(home: Path, job: str) -> Path:
    """A run keeps its id here while it holds its job's lock, which dies with its process."""
    return home / "store" / f"{job}.running"


def killed_run(home: Path, job: str) -> Problem:
    """The problem of the run that left its marker behind."""
    began = datetime.fromtimestamp(marker_path(home, job).stat().st_mtime, UTC)
    return Problem("killed", f"{job} of {began:%Y-%m-%d %H:%M:%S} UTC", KILLED)


def unnoticed_kills(home: Path, job: str) -> list[Problem]:
    """A killed run that neither `serve` nor a later run has recorded yet."""
    if marker_path(home, job).exists():
        with suppress(BusyError, FileNotFoundError), job_lock(home, job, wait_seconds=0):
            return [killed_run(home, job)]
    return []


def _write(path: Path, content: bytes) -> None:
    """The file ends in spaces, so that on a full disk it can be overwritten where it is."""
    try:
        write_atomically(path, content + b" " * _SPARE_BYTES)
    except OSError:
        if len(content) > path.stat().st_size:
            raise
        with path.open("r+b") as file:
            file.write(content.ljust(path.stat().st_size))


def _path(home: Path) -> Path:
    return home / "store" / "health.json"

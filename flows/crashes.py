"""Find the runs that were killed, which Prefect would show as running for ever.

A run leaves its id in a file while it holds its job's lock. The lock dies with the process and
the file does not, so whoever next gets the lock and finds the file knows of a crash.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

_CAUSE = "Its process was killed. What it had stored is kept, and the next run goes on from there."


@contextmanager
def running_marker(home: Path, job: str) -> Iterator[None]:
    """Keep this run's id in the marker file during the block. The caller holds the job's lock."""
    mark_if_killed(home, job)
    _marker_path(home, job).write_text(flow_run.id or "", encoding="utf-8")
    try:
        yield
    finally:
        _marker_path(home, job).unlink(missing_ok=True)


def mark_if_killed(home: Path, job: str) -> bool:
    """Mark the job's last run as crashed if it never ended. The caller holds the job's lock."""
    marker = _marker_path(home, job)
    if not marker.exists():
        return False
    with suppress(ValueError, ObjectNotFound):  # a run of another server, or of none
        mark_crashed(UUID(marker.read_text(encoding="utf-8")))
    marker.unlink()
    return True


def mark_crashed(run_id: UUID) -> None:
    with get_client(sync_client=True) as client:
        state = client.read_flow_run(run_id).state
        if not (state and state.is_final()):
            client.set_flow_run_state(run_id, Crashed(message=_CAUSE), force=True)
        unfinished = client.read_task_runs(
            flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run_id]}}),
            task_run_filter=TaskRunFilter.model_validate(
                {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
            ),
        )
        for task_run in unfinished:
            client.set_task_run_state(task_run.id, Crashed(message=_CAUSE), force=True)


def _marker_path(home: Path, job: str) -> Path:
    return home / "store" / f"{job}.running"

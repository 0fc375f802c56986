"""Find the runs that were killed, and close their records.

A run leaves its id in a file while it holds its job's lock. The lock dies with the process and
the file does not, so whoever next gets the lock and finds the file knows of a crash.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import State, get_client
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Cancelled, Crashed

from cloudir.store.health import KILLED, WHOLE_RUN, killed_run, marker_path, record_outcomes
from cloudir.tasks.alerts import send_alerts
from cloudir.tasks.step import is_recorded

UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}


@contextmanager
def running_marker(home: Path, job: str) -> Iterator[None]:
    """The marker stays after SIGTERM, but not after Ctrl-C, which the operator knows of."""
    marker_path(home, job).write_text(flow_run.id or "", encoding="utf-8")
    try:
        yield
    except (Exception, KeyboardInterrupt):
        marker_path(home, job).unlink(missing_ok=True)
        raise
    marker_path(home, job).unlink(missing_ok=True)


def report_if_killed(home: Path, job: str) -> None:
    """Record and send that the job's last run never ended. The caller holds the job's lock."""
    marker = marker_path(home, job)
    if not marker.exists():
        return
    was_cancelled = False
    if is_recorded():
        with suppress(ValueError, ObjectNotFound):  # a run of another server, or of none
            was_cancelled = close_run(UUID(marker.read_text(encoding="utf-8"))).is_cancelled()
    if not was_cancelled:
        problems = [killed_run(home, job)]
        record_outcomes(home, job, {WHOLE_RUN: problems})
        send_alerts.fn(home, problems)
    marker.unlink()


def close_run(run_id: UUID, end: State[Any] | None = None) -> State[Any]:
    """Give a dead run, its subflows and their tasks a final state, and return that state."""
    with get_client(sync_client=True) as client:
        state = client.read_flow_run(run_id).state
        end = end or (Cancelled() if _is_cancelled(state) else Crashed(message=KILLED))
        if not (state and state.is_final()):
            client.set_flow_run_state(run_id, end, force=True)
        subflows = FlowRunFilter.model_validate({"parent_flow_run_id": {"any_": [run_id]}})
        for subflow in client.read_flow_runs(flow_run_filter=subflows):
            close_run(subflow.id, end)
        for task_run in client.read_task_runs(
            flow_run_filter=FlowRunFilter.model_validate({"id": {"any_": [run_id]}}),
            task_run_filter=TaskRunFilter.model_validate(UNFINISHED),
        ):
            client.set_task_run_state(task_run.id, end, force=True)
    return end


def _is_cancelled(state: State[Any] | None) -> bool:
    return bool(state and (state.is_cancelling() or state.is_cancelled()))

"""Pick up after a crash or downtime."""

from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.states import Scheduled

from cloudir.errors import Problem
from cloudir.flows.crashes import mark_crashed, mark_if_killed
from cloudir.settings import Settings
from cloudir.store.files import JOBS, BusyError, job_lock
from cloudir.store.live import Store
from cloudir.store.refreshes import last_started
from cloudir.tasks.alerts import send_alerts

_KILLED = "Its process was killed, perhaps for memory or by a restart. The next run goes on."


def mark_killed_runs(settings: Settings) -> bool:
    """Mark killed runs as crashed, and tell of a killed refresh. Says whether all jobs are idle."""
    idle = []
    for job in JOBS:
        with suppress(BusyError), job_lock(settings.home, job, wait_seconds=0):
            idle.append(job)
            if mark_if_killed(settings.home, job) and job == "refresh":
                send_alerts.fn(settings, "crash", [Problem("run", "refresh", _KILLED)])
                send_alerts.fn(settings, "crash", [])  # the next crash is news again
    return len(idle) == len(JOBS)


def free_slots(deployment_ids: list[UUID]) -> None:
    """Mark as crashed what an earlier `serve` had begun, so that it holds no concurrency slot."""
    begun = {
        "deployment_id": {"any_": deployment_ids},
        "state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}},
    }
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(begun)):
            mark_crashed(run.id)


def catch_up(settings: Settings, refresh_deployment: UUID) -> bool:
    """Start one refresh now if any was missed, however many were."""
    last, now = last_started(Store(settings.home)), datetime.now(UTC)
    if last is None or settings.operations.refresh_after(last) > now:
        return False
    with get_client(sync_client=True) as client:
        client.create_flow_run_from_deployment(
            refresh_deployment, state=Scheduled(scheduled_time=now), tags=["catch-up"]
        )
    return True

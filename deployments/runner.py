"""Register the deployments and run them one at a time, after recovering from any downtime."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.states import Scheduled

from cloudir.deployments.schedules import deployments
from cloudir.errors import CloudirError, Problem, describe
from cloudir.flows.crashes import mark_crashed, mark_if_killed
from cloudir.settings import Settings
from cloudir.store.files import JOBS, BusyError, job_lock
from cloudir.store.live import Store
from cloudir.store.refreshes import last_started
from cloudir.tasks.alerts import send_alerts

_log = logging.getLogger(__name__)
_WATCH_SECONDS = 10
_KILLED = "Its process was killed, perhaps for memory or by a restart. The next run goes on."


async def run_deployments(
    settings: Settings, on_ready: Callable[[str, str], None], check: Callable[[], None]
) -> None:
    """`check` is called every few seconds, and raises to stop the runner."""
    # Left unpaused on a stop, so that Prefect shows a missed run as late.
    runner = Runner("cloudir", limit=1, prefetch_seconds=0, pause_on_shutdown=False)
    operations = settings.operations
    ids = {
        name: await runner.aadd_deployment(deployment)
        for name, deployment in deployments(operations).items()
    }
    if await asyncio.to_thread(mark_killed_runs, settings):
        await asyncio.to_thread(free_slots, list(ids.values()))
    is_late = await asyncio.to_thread(catch_up, settings, ids["refresh"])
    due = operations.refresh_after(datetime.now(UTC))
    when = "now, to catch up; then " * is_late + f"{due:%Y-%m-%d %H:%M} {operations.time_zone}"
    ui = str(get_current_settings().ui_url)
    on_ready(ui if "prefect.cloud" in ui else f"{ui}/v2/", when)

    running = asyncio.create_task(runner.start())
    await asyncio.sleep(0)  # lets the runner set its handler of SIGTERM, which the others share
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.getsignal(signal.SIGTERM))
    try:
        while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
            check()
            await asyncio.to_thread(_watch, settings)
    finally:
        if not running.done():
            await runner.astop()
        await running


def _watch(settings: Settings) -> None:
    try:
        mark_killed_runs(settings)
    except (CloudirError, OSError, httpx.HTTPError) as error:
        _log.warning("Could not look for killed runs: %s", describe(error))


def mark_killed_runs(settings: Settings) -> bool:
    """Mark killed runs as crashed, and alert on a killed refresh. True if no job is running."""
    idle = []
    for job in JOBS:
        with suppress(BusyError), job_lock(settings.home, job, wait_seconds=0):
            idle.append(job)
            if mark_if_killed(settings.home, job) and job == "refresh":
                send_alerts.fn(settings, "crash", [Problem("run", "refresh", _KILLED)])
                send_alerts.fn(settings, "crash", [])  # so that the next crash is sent too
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

"""Register the deployments and run them one at a time, after recovering from any downtime."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.sorting import FlowRunSort
from prefect.runner import Runner
from prefect.settings import get_current_settings
from prefect.states import Scheduled

from cloudir.deployments.schedules import deployments
from cloudir.errors import CloudirError, Problem, StoreError, describe
from cloudir.flows.crashes import UNFINISHED, close_run, report_if_killed
from cloudir.settings import Settings
from cloudir.store.files import JOBS, BusyError, check_space, job_lock
from cloudir.store.health import UNATTENDED, WHOLE_RUN, forget_outcomes, record_outcomes
from cloudir.store.live import Store
from cloudir.tasks.alerts import remember_channels, report_stop, send_alerts

_log = logging.getLogger(__name__)
_WATCH_SECONDS = 10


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
    remember_channels(settings)
    forget_outcomes(settings.home, "serve")
    if await asyncio.to_thread(report_killed_runs, settings.home):
        await asyncio.to_thread(free_slots, list(ids.values()))
    when = await asyncio.to_thread(next_refresh, settings, ids["refresh"])
    known = await asyncio.to_thread(failed_starts, ids)
    ui = str(get_current_settings().ui_url)
    on_ready(ui if "prefect.cloud" in ui else f"{ui}/v2/", when)

    running = asyncio.create_task(runner.start())
    await asyncio.sleep(0)  # lets the runner set its handler of SIGTERM, which the others share
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.getsignal(signal.SIGTERM))
    try:
        while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
            check()
            await asyncio.to_thread(_watch, settings.home, ids, known)
    finally:
        if not running.done():
            await runner.astop()
        await running


def _watch(home: Path, ids: dict[str, UUID], known: dict[UUID, Problem]) -> None:
    """Report what no run can report of itself. `known` holds the failed starts already seen."""
    try:
        check_space(home)  # on a full disk, Prefect can start no run
        report_killed_runs(home)
        for run_id, problem in failed_starts(ids).items():
            if run_id not in known:
                known[run_id] = problem
                record_outcomes(home, problem.subject, {WHOLE_RUN: [problem]})
                send_alerts.fn(home, [problem])
    except StoreError as error:
        report_stop("serve", error)
    except (CloudirError, OSError, httpx.HTTPError) as error:
        _log.warning("Could not look for killed runs: %s", describe(error))


def report_killed_runs(home: Path) -> bool:
    """True if no job is running."""
    idle = []
    for job in JOBS:
        with suppress(BusyError), job_lock(home, job, wait_seconds=0):
            idle.append(job)
            report_if_killed(home, job)
    return len(idle) == len(JOBS)


def failed_starts(ids: dict[str, UUID]) -> dict[UUID, Problem]:
    """The newest nightly runs whose process ended before their flow began."""
    jobs = {ids[job]: job for job in ids if job in UNATTENDED}
    crashed = {"deployment_id": {"any_": list(jobs)}, "state": {"type": {"any_": ["CRASHED"]}}}
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(
            flow_run_filter=FlowRunFilter.model_validate(crashed),
            sort=FlowRunSort.EXPECTED_START_TIME_DESC,
            limit=len(jobs),
        )
    return {
        run.id: Problem("run", jobs[run.deployment_id], f"It did not start. {run.state.message}")
        for run in runs
        if run.deployment_id and run.state and not run.run_count
    }


def free_slots(deployment_ids: list[UUID]) -> None:
    """Mark as crashed what an earlier `serve` had begun, so that it holds no concurrency slot."""
    begun = {"deployment_id": {"any_": deployment_ids}, **UNFINISHED}
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(begun)):
            close_run(run.id)


def next_refresh(settings: Settings, refresh_deployment: UUID) -> str:
    """In words. A missed refresh is started now, unless the schedule is paused."""
    with get_client(sync_client=True) as client:
        deployment = client.read_deployment(refresh_deployment)
    if deployment.paused or not any(schedule.active for schedule in deployment.schedules):
        return "none, as the schedule of refresh/nightly is paused. Resume it in the Prefect UI."
    operations, is_late = settings.operations, catch_up(settings, refresh_deployment)
    due = operations.refresh_after(datetime.now(UTC))
    return "now, to catch up; then " * is_late + f"{due:%Y-%m-%d %H:%M} {operations.time_zone}"


def catch_up(settings: Settings, refresh_deployment: UUID) -> bool:
    """Start one refresh now if any was missed, however many were."""
    [last], now = Store(settings.home).values("refreshes.last_started"), datetime.now(UTC)
    if last is None or settings.operations.refresh_after(last) > now:
        return False
    with get_client(sync_client=True) as client:
        client.create_flow_run_from_deployment(
            refresh_deployment, state=Scheduled(scheduled_time=now), tags=["catch-up"]
        )
    return True

"""Register the deployments and run them, one run at a time, until a signal comes."""

import asyncio
import logging
import signal
from collections.abc import Callable
from datetime import UTC, datetime

import httpx
from prefect.runner import Runner

from cloudir.deployments.recovery import catch_up, free_slots, mark_killed_runs
from cloudir.deployments.schedules import deployments
from cloudir.errors import CloudirError, describe
from cloudir.settings import Settings

_log = logging.getLogger(__name__)
_WATCH_SECONDS = 10


async def run_deployments(
    settings: Settings, on_ready: Callable[[str], None], check: Callable[[], None]
) -> None:
    """`on_ready` is told of the next refresh. `check` is called often, and raises to stop."""
    # Left unpaused on a stop, so that Prefect shows a run that nobody took as late.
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
    on_ready("now, to catch up; then " * is_late + f"{due:%Y-%m-%d %H:%M} {operations.time_zone}")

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

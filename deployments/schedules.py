"""The deployments. Their times are set in one place: `[operations]` of the settings."""

from typing import Any

from prefect import Flow
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from cloudir.flows.backup import backup
from cloudir.flows.crawl import crawl
from cloudir.flows.evaluate import evaluate
from cloudir.flows.forecast import forecast
from cloudir.flows.refresh import refresh
from cloudir.settings import load_settings
from cloudir.settings.operations import OperationsSettings


def deployments(operations: OperationsSettings) -> dict[str, RunnerDeployment]:
    """By the name of their flow."""
    schedules: list[tuple[Flow[..., Any], str | None]] = [
        (refresh, operations.refresh_at),
        (crawl, None),
        (forecast, None),
        (evaluate, None),
        (backup, operations.backup_at),
    ]
    return {
        flow.name: RunnerDeployment.from_flow(
            flow,
            name="nightly" if cron else "on-demand",
            schedules=[Cron(cron, timezone=operations.time_zone)] if cron else None,
            concurrency_limit=1,
            paused=False,
            tags=["cloudir"],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow, cron in schedules
    }


def times() -> dict[str, Any]:
    """The build step by which `prefect.yaml` reads the same times."""
    return load_settings().operations.model_dump(include={"refresh_at", "backup_at", "time_zone"})

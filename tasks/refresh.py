"""The last steps of a refresh: write the site, record the run, and delete old Prefect runs."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.settings import get_current_settings

from cloudir.errors import Problem
from cloudir.publishing.site import writer
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.store.refreshes import record_refresh
from cloudir.tasks.step import step


@step("write site")
def write_site(settings: Settings) -> None:
    writer.write(settings.home)


@step("record the refresh")
def record_night(settings: Settings, started_at: datetime, problems: Sequence[Problem]) -> None:
    """For `cloudir status`, and for `serve` to see whether a refresh was missed."""
    store = Store(settings.home)
    record_refresh(store, started_at, sum(problem.failed for problem in problems))
    store.publish()


@step("delete old runs")
def delete_old_runs() -> None:
    """A long-running Prefect server deletes old runs by itself; a temporary one does not."""
    if not os.environ.get("PREFECT__SERVER_EPHEMERAL"):
        return
    prefect = get_current_settings()
    oldest_kept = datetime.now(UTC) - prefect.server.services.db_vacuum.retention_period
    old = FlowRunFilter.model_validate({"start_time": {"before_": oldest_kept}})
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(flow_run_filter=old)
        for artifact in client.read_artifacts(flow_run_filter=old) if runs else ():
            client.delete_artifact(artifact.id)
        for run in runs:
            client.delete_flow_run(run.id)

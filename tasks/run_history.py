"""Keep the record that `status` and the catch-up run read, and drop Prefect's oldest."""

from collections.abc import Sequence
from datetime import UTC, datetime

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.settings import get_current_settings

from cloudir.errors import Problem
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.store.refreshes import record_refresh
from cloudir.tasks.step import step


@step("record the night")
def record_night(settings: Settings, started_at: datetime, problems: Sequence[Problem]) -> None:
    store = Store(settings.home)
    record_refresh(store, started_at, sum(problem.failed for problem in problems))
    store.publish()


@step("forget old runs")
def forget_old_runs() -> None:
    """A standing server does this by itself, and a temporary one does not."""
    prefect = get_current_settings()
    if prefect.api.url:
        return
    oldest_kept = datetime.now(UTC) - prefect.server.services.db_vacuum.retention_period
    old = FlowRunFilter.model_validate({"start_time": {"before_": oldest_kept}})
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(flow_run_filter=old)
        for artifact in client.read_artifacts(flow_run_filter=old) if runs else ():
            client.delete_artifact(artifact.id)
        for run in runs:
            client.delete_flow_run(run.id)

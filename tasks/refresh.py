"""The last steps of a refresh: write the site, and record the run."""

from collections.abc import Sequence
from datetime import datetime

from cloudir.errors import Problem
from cloudir.publishing.site import writer
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("write site")
def write_site(settings: Settings) -> None:
    writer.write(settings.home)


@step("record the refresh")
def record_night(settings: Settings, started_at: datetime, problems: Sequence[Problem]) -> None:
    """For `cloudir status`, and for `serve` to see whether a refresh was missed."""
    store, failures = Store(settings.home), sum(problem.failed for problem in problems)
    store.append("refreshes", [{"started_at": started_at, "failures": failures}])
    store.publish()

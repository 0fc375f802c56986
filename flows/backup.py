"""The nightly backup."""

from prefect import flow

from cloudir.errors import Problem
from cloudir.flows.outcome import attempt, exclusive, raise_if_failed
from cloudir.settings import load_settings
from cloudir.store.live import Store
from cloudir.tasks.alerts import send_alerts
from cloudir.tasks.store import back_up_store


@flow(flow_run_name="backup")
def backup() -> list[Problem]:
    """Copy the store, verify the copy, and remove the backups of older nights."""
    settings = load_settings()
    if not Store(settings.home).live_path.exists():
        return []
    with exclusive(settings, "backup"):
        problems = attempt(back_up_store, settings)
        return raise_if_failed(problems + send_alerts(settings, "backup", problems))

"""Publish the snapshot."""

from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("publish snapshot")
def publish_snapshot(settings: Settings) -> None:
    Store(settings.home).publish()

"""Publish the store's snapshot, and back the store up."""

from cloudir.settings import Settings
from cloudir.store.backups import back_up
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("publish snapshot")
def publish_snapshot(settings: Settings) -> None:
    Store(settings.home).publish()


@step("back up the store")
def back_up_store(settings: Settings) -> None:
    if Store(settings.home).live_path.exists():  # a new home has none before its first refresh
        back_up(settings.home, settings.backup_folder, nights=settings.operations.backup_nights)

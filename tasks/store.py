"""Publish the store's snapshot, and back the store up."""

import logging

from cloudir.settings import Settings
from cloudir.store.backups import back_up
from cloudir.store.live import Store
from cloudir.tasks.step import step

_log = logging.getLogger(__name__)


@step("publish snapshot")
def publish_snapshot(settings: Settings) -> None:
    Store(settings.home).publish()


@step("back up the store")
def back_up_store(settings: Settings) -> None:
    if not Store(settings.home).live_path.exists():
        _log.info("There is no store to back up before the first refresh.")
        return
    made = back_up(settings.home, settings.backup_folder, nights=settings.operations.backup_nights)
    _log.info("The backup is in %s", made)

"""Back up."""

from cloudir.settings import Settings
from cloudir.store.backups import back_up, prune
from cloudir.tasks.step import step


@step("back up the store")
def back_up_store(settings: Settings) -> None:
    back_up(settings.home, settings.backup_folder)
    prune(settings.backup_folder, settings.operations.backup_nights)

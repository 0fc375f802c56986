"""De-duplicate: before labelling by the posts themselves, and after it by their causes."""

from cloudir.dataset import events
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("de-duplicate")
def deduplicate(settings: Settings) -> None:
    events.assign_posts(Store(settings.home))


@step("merge by cause")
def merge_by_cause(settings: Settings) -> None:
    events.merge_by_cause(Store(settings.home))

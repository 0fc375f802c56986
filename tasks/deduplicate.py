"""De-duplicate."""

from cloudir.dataset import events
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("de-duplicate")
def deduplicate(settings: Settings) -> None:
    store = Store(settings.home)
    events.save(store, events.assign(events.pending(store)))

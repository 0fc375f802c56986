"""Make items. The annotation queue is a view of them, so this fills it too."""

from cloudir.dataset import items
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("make items")
def make_items(settings: Settings) -> None:
    store = Store(settings.home)
    items.save(store, [draft for label in items.pending(store) for draft in items.draft(label)])

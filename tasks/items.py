"""Make items. The annotation queue is a view of them, so this fills it too."""

from cloudir.dataset import condensing, items
from cloudir.errors import Problem
from cloudir.labelling.readers import appoint
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("make items")
def make_items(settings: Settings) -> list[Problem]:
    store = Store(settings.home)
    reader = appoint(settings, settings.labelling.condenser, "condense", condensing.INSTRUCTIONS)
    labels = items.pending(store, reader)
    drafts = items.draft_all(labels)
    items.save(store, labels, condensing.condense(reader, labels, drafts) if reader else drafts)
    return reader.problems if reader else []

"""Make items. The annotation queue is a view of them, so this fills it too."""

from cloudir.dataset import condenser, items
from cloudir.errors import Problem
from cloudir.labelling.readers import appoint
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("make items")
def make_items(settings: Settings) -> list[Problem]:
    store = Store(settings.home)
    reader = appoint(settings, settings.labelling.condenser, "condense", condenser.INSTRUCTIONS)
    labels = items.pending(store, reader)
    proposals = items.propose_all(labels)
    items.save(
        store, labels, condenser.condense(reader, labels, proposals) if reader else proposals
    )
    return reader.problems if reader else []

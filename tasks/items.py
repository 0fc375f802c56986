"""Make items. The annotation queue is a view of them, so this fills it too."""

from cloudir.dataset import condenser, items
from cloudir.errors import Problem
from cloudir.models.json_model import JsonModel
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run


@step("make items")
def make_items(settings: Settings) -> list[Problem]:
    store, name = Store(settings.home), settings.labelling.condenser
    model = JsonModel(sender_for_run(settings), name, "condense") if name else None
    version = model.version(condenser.INSTRUCTIONS) if model else None
    labels = items.pending(store, version, model.readable if model else [])
    proposals = items.propose_all(labels)
    items.save(store, labels, condenser.condense(model, labels, proposals) if model else proposals)
    return model.problems if model else []

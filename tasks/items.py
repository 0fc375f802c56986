"""From validated reports to items: de-duplicate, label, merge by cause, and make the items."""

from cloudir.dataset import condenser, events, items
from cloudir.errors import Problem
from cloudir.labelling import model_labeller, storage
from cloudir.models.json_model import JsonModel
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run


@step("de-duplicate")
def deduplicate(settings: Settings) -> None:
    events.assign_posts(Store(settings.home))


@step("label")
def label_reports(settings: Settings) -> list[Problem]:
    store, screen, name = (
        Store(settings.home),
        settings.labelling.screen,
        settings.labelling.labeller,
    )
    model = JsonModel(sender_for_run(settings), name, "label") if name else None
    version = model.version(model_labeller.INSTRUCTIONS) if model else None
    posts = storage.pending(store, screen, version, model.readable if model else [])
    progress, labels = Progress("Labelling", len(posts)), []
    for post in posts:
        labels.append(storage.label_by_rules(post, screen))
        progress.advance()
    storage.save(store, model_labeller.relabel(model, posts, labels) if model else labels)
    return model.problems if model else []


@step("merge by cause")
def merge_by_cause(settings: Settings) -> None:
    events.merge_by_cause(Store(settings.home))


@step("make items")
def make_items(settings: Settings) -> list[Problem]:
    store, name = Store(settings.home), settings.labelling.condenser
    model = JsonModel(sender_for_run(settings), name, "condense") if name else None
    version = model.version(condenser.INSTRUCTIONS) if model else None
    labels = items.pending(store, version, model.readable if model else [])
    proposals = items.propose_all(labels)
    items.save(store, labels, condenser.condense(model, labels, proposals) if model else proposals)
    return model.problems if model else []

"""Screen and label."""

from cloudir.errors import Problem
from cloudir.labelling import model_labeller, storage
from cloudir.models.json_model import JsonModel
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run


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

"""Screen and label."""

from cloudir.errors import Problem
from cloudir.labelling import model_labeller, storage
from cloudir.labelling.readers import appoint
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("label")
def label_reports(settings: Settings) -> list[Problem]:
    store, screen = Store(settings.home), settings.labelling.screen
    reader = appoint(settings, settings.labelling.labeller, "label", model_labeller.INSTRUCTIONS)
    main_posts = storage.pending(store, screen, reader)
    progress, labels = Progress("Labelling", len(main_posts)), []
    for main_post in main_posts:
        labels.append(storage.label_by_rules(main_post, screen))
        progress.advance()
    storage.save(store, model_labeller.relabel(reader, main_posts, labels) if reader else labels)
    return reader.problems if reader else []

"""Screen and label."""

from cloudir.labelling import rules
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("label")
def label_reports(settings: Settings) -> None:
    store = Store(settings.home)
    accounts = rules.pending(store)
    progress, labels = Progress("Labelling", len(accounts)), []
    for account in accounts:
        labels.append(rules.label(account))
        progress.advance()
    rules.save(store, labels)

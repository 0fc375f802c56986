"""Screen and label."""

from cloudir.errors import Problem
from cloudir.labelling import ledger, quoting
from cloudir.labelling.readers import appoint
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step


@step("label")
def label_reports(settings: Settings) -> list[Problem]:
    store, screen = Store(settings.home), settings.labelling.screen
    reader = appoint(settings, settings.labelling.labeller, "label", quoting.INSTRUCTIONS)
    accounts = ledger.pending(store, screen, reader)
    progress, labels = Progress("Labelling", len(accounts)), []
    for account in accounts:
        labels.append(ledger.label_by_rules(account, screen))
        progress.advance()
    ledger.save(store, quoting.relabel(reader, accounts, labels) if reader else labels)
    return reader.problems if reader else []

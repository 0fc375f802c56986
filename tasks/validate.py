"""Validate."""

from cloudir.errors import Problem
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.validation import incidents


@step("validate incidents")
def validate_incidents(settings: Settings) -> list[Problem]:
    store = Store(settings.home)
    revisions = incidents.pending(store)
    if revisions.is_empty():
        return []
    checks = incidents.check(revisions)
    incidents.save(store, checks)
    quarantined = checks.drop_nulls("reason").group_by("source").len().rows()
    advice = 'See why with: cloudir sql "FROM quarantine"'
    return [
        Problem("validation", source, f"{count} quarantined. {advice}", failed=False)
        for source, count in quarantined
    ]

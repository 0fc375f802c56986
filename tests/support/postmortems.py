"""Labelled incidents, put straight into a store."""

from datetime import UTC, datetime, timedelta
from itertools import count

from cloudir.dataset.items import bring_up_to_date
from cloudir.records import text_hash
from cloudir.store.appends import append_labels
from cloudir.store.holding import kept_open
from tests.support.accounts import typed

TITLE = "Incident on the hosted platform"
FIRST_DAY = datetime(2025, 1, 1, tzinfo=UTC)


def incident_ids(source, split):
    """Ids that fall on one side of the split."""
    names = (f"{split}-{number}" for number in count())
    return (
        name
        for name in names
        if (int(text_hash(f"{source}/{name}")[:8], 16) % 10 >= 7) == (split == "test")
    )


@kept_open()
def add_postmortems(store, source, postmortems, private=False, findings=None, hours=None):
    """`postmortems` maps an id to `(day, summary, root cause)`. A known id is relabelled.

    Each has these `findings`, and lasts these `hours`.
    """
    keys = [{"source": source, "incident_id": incident_id} for incident_id in postmortems]
    revisions, labels = [], []
    for key, (day, summary, cause) in zip(keys, postmortems.values(), strict=True):
        ended_at = hours and FIRST_DAY + timedelta(days=day, hours=hours)
        revisions.append(
            key
            | {"revision": 1, "content_hash": "", "title": TITLE, "status": "resolved"}
            | {"report": f"{TITLE}\n{summary}", "started_at": FIRST_DAY + timedelta(days=day)}
            | {"is_open": False, "is_maintenance": False, "has_final_report": True}
            | {"ended_at": ended_at}
        )
        parts = {"symptoms": f"{TITLE}\n{summary}", "root_cause": cause, "findings": findings}
        labels.append(typed(source, key["incident_id"], **parts))
    with store.transaction() as session:
        about = {"source": source, "kind": "imported", "vendor": source.title(), "private": private}
        session.append("sources", [about])
        session.append("revisions", revisions)
        session.append("checks", [key | {"revision": 1, "suite_hash": ""} for key in keys])
        session.append("assignments", [key | {"event_id": key["incident_id"]} for key in keys])
        append_labels(session, labels)
    bring_up_to_date(store)

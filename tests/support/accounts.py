"""Reports put straight into a store, and taken to items by the real tasks."""

from datetime import UTC, datetime

import pytest

from cloudir.records import Incident, Label, Span, texts_of
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store
from cloudir.tasks.items import label_reports, make_items

DAY = datetime(2025, 5, 2, tzinfo=UTC)
TITLE = "Slow image uploads"
SUMMARY = "On 2 May, about 9% of image uploads in Europe took over a minute or timed out."
CAUSE = "This was caused by an expired certificate on the thumbnail proxy."
FIX = "We mitigated the incident by renewing the certificate."
REPORT = f"{TITLE}\n{SUMMARY} {CAUSE} {FIX}"


def misread(*case):
    """A case that the default labeller gets wrong. Once it is right, the mark must go."""
    reason = "the default labeller misreads this"
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True, reason=reason))


def add_reports(store, reports, source="acme", private=False, is_final=False):
    """`reports` maps an id to a first revision's text."""
    incidents = [
        Incident(name, text.partition("\n")[0], "", None, "resolved", DAY, DAY, text, (),
                 has_final_report=is_final)
        for name, text in reports.items()
    ]  # fmt: skip
    keys = [{"source": source, "incident_id": name} for name in reports]
    with store.transaction() as session:
        about = {"source": source, "kind": "imported", "vendor": source, "private": private}
        session.append("sources", [about])
        append_revisions(session, source, incidents)
        session.append("checks", [key | {"revision": 1, "suite_hash": ""} for key in keys])
        session.append("assignments", [key | {"event_id": key["incident_id"]} for key in keys])


def curate(settings):
    return label_reports.fn(settings) + make_items.fn(settings)


def marked(report, tier="single", author="annotator", **fields):
    """A person's label of the incident "one"; each keyword gives a field's words."""
    spans = tuple(
        Span(field, report.index(text), report.index(text) + len(text))
        for field, text in fields.items()
    )
    return Label("acme", "one", 1, tier, author, texts_of(report, spans), spans)


def add_label(settings, label):
    with Store(settings.home).transaction() as session:
        append_labels(session, [label])
    make_items.fn(settings)

"""Reports put straight into a store, and taken to items by the real tasks."""

from datetime import UTC, datetime

from cloudir.labelling.linear import failure_type
from cloudir.labelling.marked import marked_case
from cloudir.records import TASKS, Case, Incident, Label, Reference, Span, texts_of
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.holding import kept_open
from cloudir.store.live import Store
from cloudir.tasks.items import label_reports, make_items, write_cases

DAY = datetime(2025, 5, 2, tzinfo=UTC)
TITLE = "Slow image uploads"
SUMMARY = "About 9% of image uploads in Europe took over a minute or timed out."
CAUSE = "This was caused by an expired certificate on the thumbnail proxy."
FIX = "We mitigated the incident by renewing the certificate."
REPORT = f"{TITLE}\n{SUMMARY} {CAUSE} {FIX}"


def add_reports(
    store, reports, source="acme", private=False, is_final=False, revision=1, status="resolved"
):
    """`reports` maps an id to its text."""
    incidents = [
        Incident(name, text.partition("\n")[0], "", None, status, DAY, DAY, text, (),
                 has_final_report=is_final)
        for name, text in reports.items()
    ]  # fmt: skip
    keys = [{"source": source, "incident_id": name} for name in reports]
    with store.transaction() as session:
        about = {"source": source, "kind": "imported", "vendor": source, "private": private}
        session.append("sources", [about])
        append_revisions(session, source, incidents)
        session.append("checks", [key | {"revision": revision, "suite_hash": ""} for key in keys])
        session.append("assignments", [key | {"event_id": key["incident_id"]} for key in keys])


@kept_open()
def curate(settings):
    label_reports.fn(settings)
    problems = write_cases.fn(settings)
    make_items.fn(settings)
    return problems


def typed(source, incident_id, tier="single", author="tester", **parts):
    """A label with just these parts of a case."""
    texts = {task: parts.pop(task) for task in TASKS if task in parts}
    references = {task: Reference(text) for task, text in texts.items()}
    kind = failure_type(texts["root_cause"]) if "root_cause" in texts else None
    case = Case(**parts, **references, failure_type=kind)
    return Label(source, incident_id, 1, tier, author, case, texts)


def marked(report, tier="single", author="annotator", **fields):
    """A person's label of the incident "one"; each keyword gives a field's words."""
    spans = tuple(
        Span(field, report.index(text), report.index(text) + len(text))
        for field, text in fields.items()
    )
    return Label(
        "acme", "one", 1, tier, author, marked_case(report, spans), texts_of(report, spans), spans
    )


def add_label(settings, label):
    with Store(settings.home).transaction() as session:
        append_labels(session, [label])
    make_items.fn(settings)

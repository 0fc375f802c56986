"""Store imported reports as the incidents and labels of a private source."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from cloudir.errors import BadInputError
from cloudir.importing.reading import ImportedReport
from cloudir.records import AS_WRITTEN, TASKS, Label
from cloudir.settings import Settings
from cloudir.settings.section import Name
from cloudir.settings.sources import IMPORTED
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store
from cloudir.store.session import Session


def check_source(settings: Settings, source: str) -> None:
    try:
        TypeAdapter(Name).validate_python(source)
    except ValidationError:
        raise BadInputError(
            f"--source {source!r}: use only letters, digits, dots, dashes and underscores."
        ) from None
    if source.lower() == "all" or (source in settings.sources and settings.sources[source].urls):
        raise _public_source_error(source)


def stored_titles(store: Store, source: str) -> dict[str, str]:
    if not store.live_path.exists():
        return {}
    with store.transaction() as session:
        rows = session.rows("importing.titles", source=source)
    return {row["incident_id"]: row["title"] for row in rows}


def save_reports(
    store: Store, settings: Settings, source: str, reports: Sequence[ImportedReport]
) -> int:
    """Returns how many were new or changed."""
    entry = settings.sources.get(source)
    row = {"source": source, "kind": IMPORTED, "vendor": (entry and entry.vendor) or source}
    with store.transaction() as session:
        if session.values("importing.is_public", source=source):
            raise _public_source_error(source)
        session.replace("sources", [row | {"private": True}])
        originals = [each for each in reports if not each.is_correction]
        changed = append_revisions(session, source, [each.incident for each in originals])
        corrected = session.rows("importing.corrections", source=source)
        ids = {row["incident_id"] for row in corrected}
        answered = [each for each in originals if any(task in each.texts for task in TASKS)]
        uncorrected = [each for each in answered if each.incident.incident_id not in ids]
        append_labels(session, _labels(session, source, uncorrected))
        corrections = [each for each in reports if each.is_correction]
        revisions = {row["label_id"]: row["revision"] for row in corrected}
        changed += _correct(session, source, corrections, revisions)
    # A report and its row in a sheet are one.
    return min(changed, len({each.incident.incident_id for each in reports}))


def _correct(
    session: Session, source: str, rows: Sequence[ImportedReport], in_force: Mapping[str, int]
) -> int:
    """A row of a sheet stands in for its report until the report itself is imported.

    `in_force` has the revision that each earlier row was a label of.
    """
    stored = _revisions(session, source, rows)
    append_revisions(
        session, source, [row.incident for row in rows if row.incident.incident_id not in stored]
    )
    revisions = set(in_force.values())
    labels = [
        label
        for label in _labels(session, source, rows)
        if not any(replace(label, revision=each).label_id in in_force for each in revisions)
    ]
    append_labels(session, labels)
    if labels:  # an earlier wording that returns is the newest again
        session.execute("labelling.renew", labels=[label.label_id for label in labels])
    return len(labels)


def _labels(session: Session, source: str, reports: Sequence[ImportedReport]) -> list[Label]:
    revisions = _revisions(session, source, reports)
    return [
        Label(
            source,
            each.incident.incident_id,
            revisions[each.incident.incident_id],
            "single",
            "import",
            each.texts,
            version=AS_WRITTEN if each.is_correction else "",
            started_at=each.incident.started_at if each.is_correction else None,
        )
        for each in reports
    ]


def _revisions(session: Session, source: str, reports: Sequence[ImportedReport]) -> dict[str, int]:
    ids = [report.incident.incident_id for report in reports]
    latest = session.rows("revisions.latest", source=source, incident_ids=ids)
    return {row["incident_id"]: row["revision"] for row in latest}


def _public_source_error(source: str) -> BadInputError:
    return BadInputError(
        f"{source} is public, and imported reports are private. Give --source a name of its own."
    )

"""Store imported reports as the incidents and labels of a private source."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from cloudir.errors import BadInputError
from cloudir.importing.reading import ImportedReport
from cloudir.labelling.marked import answers_in
from cloudir.records import TASKS, Case, Label
from cloudir.settings import Settings
from cloudir.settings.section import check_new_name
from cloudir.settings.sources import IMPORTED
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store
from cloudir.store.session import Session

_log = logging.getLogger(__name__)
# The authors of imported labels.
TABLE, SHEET = "import", "sheet"


def check_source(settings: Settings, source: str) -> None:
    check_new_name("source", source)
    if source.lower() == "all" or (source in settings.sources and settings.sources[source].urls):
        raise _public_source_error(source)


def stored_titles(store: Store, source: str) -> dict[str, str]:
    if not store.live_path.exists():
        return {}
    rows = store.rows("importing.titles", source=source)
    return {row["incident_id"]: row["title"] for row in rows}


def outcomes(
    session: Session, source: str, reports: Sequence[ImportedReport]
) -> list[dict[str, Any]]:
    """What each report gave. A labeller's refusals are logged here, where no server keeps them."""
    ids = [report.incident.incident_id for report in reports]
    for row in session.rows("importing.declined", source=source):
        if row["incident_id"] in ids:
            _log.warning("The labeller wrote no case of %(incident_id)s: %(reason)s.", row)
    return session.rows("importing.outcomes", source=source, incident_ids=ids)


def register(session: Session, settings: Settings, source: str) -> None:
    if session.values("importing.is_public", source=source):
        raise _public_source_error(source)
    entry = settings.sources.get(source)
    row = {"source": source, "kind": IMPORTED, "vendor": (entry and entry.vendor) or source}
    session.replace("sources", [row | {"private": True}])


def save_reports(
    store: Store, settings: Settings, source: str, reports: Sequence[ImportedReport]
) -> int:
    """Returns how many were new or changed."""
    originals = [each for each in reports if not each.is_correction]
    rows = [each for each in reports if each.is_correction]
    with store.transaction() as session:
        register(session, settings, source)
        changed = append_revisions(session, source, [each.incident for each in originals])
        # A row of a sheet stands in for its report until the report itself is imported.
        stored = _revisions(session, source, rows)
        unseen = [row.incident for row in rows if row.incident.incident_id not in stored]
        append_revisions(session, source, unseen)
        revisions = _revisions(session, source, reports)
        corrections = {
            each.incident_id: each.as_typed
            for each in session.records(_Correction, "importing.corrections", source=source)
        }
        labels = [
            _label(source, row, revisions, SHEET, row.case)
            for row in rows
            if row.case
            and _Correction.of(row, row.case).as_typed != corrections.get(row.incident.incident_id)
        ]
        append_labels(session, labels)
    corrected = {*corrections, *(each.incident_id for each in labels)}
    uncorrected = [each for each in originals if each.incident.incident_id not in corrected]
    _label_rows(store, source, uncorrected, revisions)
    # A report and its row in a sheet are one.
    return min(changed + len(labels), len({each.incident.incident_id for each in reports}))


@dataclass(frozen=True)
class _Correction:
    """What a sheet says of a report. Saying it again changes nothing."""

    incident_id: str
    started_at: datetime | None
    case: Case

    @classmethod
    def of(cls, row: ImportedReport, case: Case) -> Self:
        return cls(row.incident.incident_id, row.incident.started_at, case)

    @property
    def as_typed(self) -> Self:
        """A later version may guess another failure type from the same words."""
        return replace(self, case=replace(self.case, failure_type=None))


def _label_rows(
    store: Store, source: str, reports: Sequence[ImportedReport], revisions: Mapping[str, int]
) -> None:
    """A table's columns give answers. A document's headings are left to the labeller."""
    rows = {
        (each.incident.incident_id, revisions[each.incident.incident_id]): each
        for each in reports
        if not each.path_id and any(task in each.texts for task in TASKS)
    }
    ids = [each.incident.incident_id for each in reports]
    stored = store.rows("importing.table_labels", source=source, incident_ids=ids)
    labelled = {each["label_id"]: (each["incident_id"], each["revision"]) for each in stored}
    outdated = [{"label_id": label_id} for label_id, key in labelled.items() if key not in rows]
    # A row that is labelled already stays so, or it would outdo an annotator's later correction.
    new = [rows[key] for key in rows.keys() - labelled.values()]
    labels = [_label(source, row, revisions, TABLE, answers_in(row.texts)) for row in new]
    with store.transaction() as session:
        session.append("withdrawn_labels", outdated)
        append_labels(session, labels)


def _label(
    source: str, report: ImportedReport, revisions: Mapping[str, int], author: str, case: Case
) -> Label:
    incident_id, started_at = report.incident.incident_id, report.incident.started_at
    key = source, incident_id, revisions[incident_id]
    corrected_start = started_at if report.is_correction else None
    return Label(*key, "single", author, case, report.texts, started_at=corrected_start)


def _revisions(session: Session, source: str, reports: Sequence[ImportedReport]) -> dict[str, int]:
    ids = [report.incident.incident_id for report in reports]
    latest = session.rows("revisions.latest", source=source, incident_ids=ids)
    return {row["incident_id"]: row["revision"] for row in latest}


def _public_source_error(source: str) -> BadInputError:
    return BadInputError(
        f"{source} is public, and imported reports are private. Give --source a name of its own."
    )

"""Turn postmortems into incidents and labels of a private source, and store them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cloudir.errors import BadInputError
from cloudir.importing.dates import is_day_first, read_date
from cloudir.importing.part_names import PartNames
from cloudir.importing.postmortems import Postmortem, find_postmortems
from cloudir.records import FIELDS, TASKS, Field, Incident, Label, content_hash
from cloudir.settings import Settings
from cloudir.settings.section import Name
from cloudir.settings.sources import IMPORTED
from cloudir.sources.report import compose, to_minute
from cloudir.store.appends import append_labels, append_revisions
from cloudir.store.live import Store


@dataclass(frozen=True)
class ImportedReport:
    place: str
    incident: Incident
    texts: dict[Field, str]


def read_reports(
    paths: Sequence[Path], names: PartNames, day_first: bool | None
) -> list[ImportedReport]:
    """Every report in the files. Any bad file or row raises, so nothing is imported in part."""
    reports: dict[str, ImportedReport] = {}
    for path in paths:
        found = find_postmortems(path, names)
        dates = (each.parts.get(part, "") for each in found for part in ("date", "end"))
        order = is_day_first(dates) if day_first is None else day_first
        for postmortem in found:
            report = _report(postmortem, order)
            earlier = reports.setdefault(report.incident.incident_id, report)
            if earlier.incident != report.incident:
                same = "id" if "id" in postmortem.parts else "title and date"
                raise BadInputError(
                    f"{earlier.place} and {report.place} differ, but have the same {same}. "
                    "Give each an id of its own."
                )
    if not reports:
        raise BadInputError(f"{', '.join(map(str, paths))}: no row holds a report. Check the file.")
    for part, name in names.mapped.items():
        if name not in names.matched:
            raise BadInputError(f"--map {part}={name}: no column or heading has that name.")
    return list(reports.values())


def check_source(settings: Settings, source: str) -> None:
    try:
        TypeAdapter(Name).validate_python(source)
    except ValidationError:
        raise BadInputError(
            f"--source {source!r}: use only letters, digits, dots, dashes and underscores."
        ) from None
    if source.lower() == "all" or (source in settings.sources and settings.sources[source].urls):
        raise _public_source_error(source)


def save_reports(settings: Settings, source: str, reports: Sequence[ImportedReport]) -> int:
    """Returns how many were new or changed."""
    entry = settings.sources.get(source)
    row = {"source": source, "kind": IMPORTED, "vendor": (entry and entry.vendor) or source}
    with Store(settings.home).transaction() as session:
        if session.values("importing.is_public", source=source):
            raise _public_source_error(source)
        session.replace("sources", [row | {"private": True}])
        changed = append_revisions(session, source, [report.incident for report in reports])
        ids = [report.incident.incident_id for report in reports]
        latest = session.rows("revisions.latest", source=source, incident_ids=ids)
        revisions = {row["incident_id"]: row["revision"] for row in latest}
        labels = [
            Label(source, incident_id, revisions[incident_id], "single", "import", report.texts)
            for incident_id, report in zip(ids, reports, strict=True)
            if any(task in report.texts for task in TASKS)
        ]
        append_labels(session, labels)
    return changed


def _public_source_error(source: str) -> BadInputError:
    return BadInputError(
        f"{source} is public, and imported reports are private. Give --source a name of its own."
    )


def _report(postmortem: Postmortem, day_first: bool | None) -> ImportedReport:
    parts = postmortem.parts
    started, ended = (
        to_minute(read_date(parts[part], postmortem.place, day_first)) if part in parts else None
        for part in ("date", "end")
    )
    body = "\n".join(
        f"## {heading}\n{text}" if heading else text for heading, text in postmortem.sections
    )
    # Without an id, a corrected text is still the same incident if its title and date stay.
    identity = (parts["title"], started) if "title" in parts and started else (parts, body)
    incident_id = parts.get("id") or content_hash(identity)[:12]
    title, url = parts.get("title", f"Incident {incident_id}"), parts.get("url", "")
    report, updates = compose(title, [(started, "postmortem", body)])
    incident = Incident(
        incident_id=incident_id,
        title=title,
        url=url if url.startswith(("http://", "https://")) else "",
        severity=parts.get("severity"),
        status="postmortem",
        started_at=started,
        ended_at=ended if ended != started else None,
        report=report,
        updates=updates,
        has_final_report=True,
    )
    return ImportedReport(postmortem.place, incident, {f: parts[f] for f in FIELDS if f in parts})

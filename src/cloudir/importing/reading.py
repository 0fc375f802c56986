"""Read the files and folders of an import into incidents. A folder's bad file stops no other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing.dates import is_day_first
from cloudir.importing.folders import Found, neighbours_of, with_rows_joined, without_template
from cloudir.importing.part_names import PartNames
from cloudir.importing.postmortems import NoReportsError, Postmortem, files_in, postmortems_in
from cloudir.importing.times import times_of
from cloudir.progress import Progress
from cloudir.records import FIELDS, Case, Field, Incident, content_hash
from cloudir.sources.html_text import one_line
from cloudir.sources.report import compose, to_minute


@dataclass(frozen=True)
class ImportedReport:
    """A document has a `path_id`, for when its own is taken. A sheet's row has a `case`."""

    place: str
    incident: Incident
    texts: dict[Field, str]
    path_id: str | None = None
    case: Case | None = None

    @property
    def is_correction(self) -> bool:
        return self.case is not None


@dataclass
class Reading:
    """`refusals` say why a file could not be read, and `passed_over` are those with no report."""

    reports: list[ImportedReport] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)


def read_reports(
    paths: Sequence[Path], names: PartNames, day_first: bool | None, titles: Mapping[str, str]
) -> Reading:
    """A bad file that was named raises. `titles` are those of the stored incidents, by id."""
    reading = Reading()
    named = {
        path: postmortems_in(path, names, is_named=True) for path in paths if not path.is_dir()
    }
    alone = without_template(named, neighbours_of(named, names))
    for path in paths:
        found = {path: alone[path]} if path in alone else _in_folder(path, names, reading)
        _add(path, found, day_first, reading)
    if not reading.reports and reading.refusals:
        raise BadInputError("\n".join(reading.refusals))
    if not (reading.reports or reading.passed_over):
        raise BadInputError(f"{', '.join(map(str, paths))} holds no report. Check the path.")
    for part, name in names.mapped.items():
        if name not in names.matched:
            raise BadInputError(f"--map {part}={name}: no column or heading has that name.")
    reading.reports = _distinct(_with_ids_mended(_told_apart(reading.reports, titles), titles))
    return reading


def _in_folder(folder: Path, names: PartNames, reading: Reading) -> Found:
    files = files_in(folder)
    found: dict[Path, list[Postmortem]] = {}
    progress = Progress("Reading files", len(files))
    for file in files:
        try:
            found[file] = postmortems_in(file, names, is_named=False)
        except NoReportsError:
            found[file] = []
        except BadInputError as error:
            reading.refusals.append(str(error))
        progress.advance()
    return with_rows_joined(without_template(found))


def _add(path: Path, found: Found, day_first: bool | None, reading: Reading) -> None:
    is_named = path in found
    if day_first is None:
        facts = (each.parts for postmortems in found.values() for each in postmortems)
        day_first = is_day_first(parts.get(part, "") for parts in facts for part in ("date", "end"))
    for file, postmortems in found.items():
        place = file if is_named else file.relative_to(path)
        try:
            reports = [_report(each, day_first, place) for each in postmortems]
            reading.reports += _distinct(_told_apart(reports, {}))
        except BadInputError as error:
            if is_named:
                raise
            reading.refusals.append(str(error))
        reading.passed_over += [] if postmortems else [file]


def _told_apart(reports: list[ImportedReport], titles: Mapping[str, str]) -> list[ImportedReport]:
    """Documents whose ids clash go by their paths, but for the one that is stored under that id."""
    holders = defaultdict(list)
    for report in reports:
        if not report.is_correction:
            holders[report.incident.incident_id].append(report)
    renamed = []
    for report in reports:
        incident = report.incident
        rivals = (
            [each for each in holders[incident.incident_id] if each.incident != incident]
            if report.path_id
            else []
        )
        is_stored = titles.get(incident.incident_id) == incident.title
        is_owner = is_stored and all(each.incident.title != incident.title for each in rivals)
        if report.path_id and (report.path_id in titles or (rivals and not is_owner)):
            report = replace(report, incident=replace(incident, incident_id=report.path_id))
        renamed.append(report)
    return renamed


def _with_ids_mended(
    reports: list[ImportedReport], stored: Mapping[str, str]
) -> list[ImportedReport]:
    """A spreadsheet rewrites an id such as 007 or 2026-03-04, so a sheet's row may go by title."""
    titles = dict(stored)
    titles |= {r.incident.incident_id: r.incident.title for r in reports if not r.is_correction}
    taken = {each.incident.incident_id for each in reports if each.is_correction}
    free = defaultdict(list)
    for incident_id in titles.keys() - taken:
        free[titles[incident_id]].append(incident_id)
    mended = []
    for report in reports:
        ids = free[report.incident.title]
        if report.incident.incident_id not in titles and len(ids) == 1:
            report = replace(report, incident=replace(report.incident, incident_id=ids.pop()))
        mended.append(report)
    return mended


def _distinct(reports: list[ImportedReport]) -> list[ImportedReport]:
    by_id: dict[tuple[str, bool], ImportedReport] = {}
    for report in reports:
        earlier = by_id.setdefault((report.incident.incident_id, report.is_correction), report)
        if earlier.incident != report.incident:
            raise BadInputError(
                f"{earlier.place} and {report.place} differ, but have the same id, or the same "
                "title and date. Give each an id of its own."
            )
    return list(by_id.values())


def _report(postmortem: Postmortem, day_first: bool | None, path: Path) -> ImportedReport:
    parts = postmortem.parts
    started, ended = (each and to_minute(each) for each in times_of(postmortem, day_first))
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
    texts = {name: parts[name] for name in FIELDS if name in parts}
    path_id = one_line("#".join(filter(None, (path.as_posix(), postmortem.anchor))))
    return ImportedReport(
        postmortem.place, incident, texts, path_id if postmortem.file else None, postmortem.case
    )

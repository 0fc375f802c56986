"""Find the postmortems in a file, a table or a document, as named parts and sections."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing import sheets
from cloudir.importing.documents import documents_in, text_sections
from cloudir.importing.files import read_text
from cloudir.importing.formats import (
    DOCUMENT_SUFFIXES,
    document_html,
    refuse_if_long,
    stem_and_suffix,
    unknown_format,
    within_limit,
)
from cloudir.importing.outline import Section
from cloudir.importing.part_names import PartNames
from cloudir.importing.tables import TABLE_SUFFIXES, Row, column_name, read_table
from cloudir.importing.trackers import cell_html, cell_lines, column_names, flattened, has_headings
from cloudir.records import FIELDS, TASKS, Case
from cloudir.sources.html_text import one_line
from cloudir.spreadsheet import as_typed

_log = logging.getLogger(__name__)
_UNREADABLE = (".rtf", ".odt", ".pages", ".adoc", ".zip", ".gz")
_HIDDEN = (".", "~$", "__MACOSX")
_GENERIC_FILE_NAMES = ("readme", "index", "postmortem", "report")
PLACEHOLDER = re.compile(
    r"(?i)\W*+(n/?a|tb[cd]|todo|none|null|nan|unknown|pending|no comments added)?\W*"
)
_MARKED_HEADING = re.compile(rb"(?m)^(?:#{1,6} |==+)(.+)|^(.+)\r?\n(?:---|===)")


class NoReportsError(BadInputError):
    """The file is about something else. In a folder it is passed over."""


@dataclass(frozen=True)
class Postmortem:
    """`parts` has the text of each part that it names, and `sections` all that it says.

    A document has its `file`, and an `anchor` if the file holds several. A row of an edited sheet
    has its `case`.
    """

    place: str
    parts: dict[str, str]
    sections: list[tuple[str, str]]
    file: Path | None = None
    anchor: str = ""
    case: Case | None = None


def files_in(folder: Path) -> list[Path]:
    """What cannot be opened is given too, so that reading it says why not. A pipe is left out."""
    found: list[Path] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        found += [Path(parent, name) for name in files if not name.startswith(_HIDDEN)]
    # Notion writes a table twice: as it is shown, and whole.
    whole = (path for path in found if re.search(r"[\da-f]{32}_all\.csv$", path.name))
    shown = {path.with_name(path.name.replace("_all.csv", ".csv")) for path in whole}
    readable = (path for path in {*found} - shown if not os.access(path, os.R_OK) or path.is_file())
    return sorted([*readable, *(Path(error.filename) for error in errors)])


def postmortems_in(path: Path, names: PartNames, *, is_named: bool) -> list[Postmortem]:
    """A file that the user did not name, but found in a folder, may be of any other kind."""
    stem, suffix = stem_and_suffix(path)
    if suffix in _UNREADABLE and (is_named or suffix not in (".zip", ".gz")):
        raise unknown_format(path)
    if suffix in TABLE_SUFFIXES or (suffix == ".txt" and _is_table(path, names)):
        return list(_in_table(path, names))
    if suffix not in DOCUMENT_SUFFIXES and (suffix or not _is_document(path, names)):
        return list(_in_table(path, names)) if is_named else []
    found = []
    name = path.resolve().parent.name if stem.lower() in _GENERIC_FILE_NAMES else stem
    for document in documents_in(document_html(path), stem, names):
        anchor = column_name(document.anchor).replace("_", "-")[:80]
        parts, body = _assemble(document.sections, names)
        refuse_if_long(path, sum(len(text) for _, text in body))
        defaults = {"id": one_line(f"{name}#{anchor}" if anchor else name), "title": one_line(name)}
        found.append(Postmortem(str(path), defaults | parts, body, path, anchor))
    return found


def _is_table(path: Path, names: PartNames) -> bool:
    """A spreadsheet saves its tab-separated files as .txt."""
    lines = read_text(path).split("\n", 30)[:30]
    cells = (
        map(column_name, re.split(r"[\t;,]", line[:2000])) for line in lines if ":" not in line
    )
    return any(len(names.known.intersection(row)) >= 3 for row in cells)


def _is_document(path: Path, names: PartNames) -> bool:
    """Whether a file with no suffix has a postmortem's headings, unlike a LICENSE."""
    try:
        with path.open("rb") as file:
            headings = _MARKED_HEADING.findall(file.read(100_000))
    except OSError:
        return True  # reading it will say why not
    named = (names.of_heading((one or other).decode(errors="replace")) for one, other in headings)
    return any(names.is_heading(name) and not names.is_fact(name) for name in named)


def _in_table(path: Path, names: PartNames) -> Iterator[Postmortem]:
    rows = read_table(path, {*names.known, "input"})
    if {column for row in rows for column in row} >= sheets.COLUMNS:
        yield from _in_sheet(rows)
        return
    rows = [flattened(row, names) for row in rows]
    columns, is_jira = column_names([*dict.fromkeys(name for row in rows for name in row)], names)
    if not {*FIELDS, "report"}.intersection(names.parts(columns.values()).values()):
        raise NoReportsError(
            f"{path} has no column for a summary, root cause, mitigation or report. It has: "
            f'{", ".join(columns)[:300]}. Name one, as in --map "root_cause=Why".'
        )
    if unknown := [column for column, name in columns.items() if name not in names.known]:
        _log.info("%s: ignored the columns %s; see --map.", path, ", ".join(unknown)[:300])
    for row in rows:
        parts, body = _assemble(list(_row_sections(row, columns, names, is_jira)), names)
        if body or (len(parts) > 1 and parts.keys() & {"title", "date"}):  # unlike a total
            yield Postmortem(row.place, parts, body)
        else:
            _log.warning("Left out %s: it holds no report.", row.place)


def _row_sections(
    row: Row, columns: dict[str, str], names: PartNames, is_jira: bool
) -> Iterator[Section]:
    parts = names.parts(columns[column] for column in row)
    inner: list[Section] = []
    for column, cell in row.items():
        name = columns[column]
        part, heading = parts.get(name), heading_of(column)
        if not (part or names.is_prose(name)):
            continue
        cell = within_limit(row.place, cell)
        if part == "report" or (part == "summary" and has_headings(cell)):
            sections = text_sections(cell_html(cell, is_jira), names)
            if part == "report" or any(names.is_prose(each.name) for each in sections):
                inner += sections
                continue
        lines = [one_line(cell)] if part == "id" else cell_lines(cell)
        yield Section(name, heading, [" ".join(lines)] if part == "title" else lines)
    yield from inner  # last, so that a column wins over a heading of the same name


def _in_sheet(rows: list[Row]) -> Iterator[Postmortem]:
    has_findings = any("findings" in row for row in rows)
    for row in rows:
        cells = {
            name: as_typed(text)
            for name, text in row.items()
            if text and not (name in (*TASKS, "input", "findings") and PLACEHOLDER.fullmatch(text))
        }
        if case := sheets.case_in(cells, row.place, has_findings):
            facts = {part: one_line(cells[part]) for part in ("title", "date") if part in cells}
            told = {"summary": cells.get("input", "No input.")}
            told |= {task: cells[task] for task in TASKS if task in cells}
            body = [(heading_of(part), text) for part, text in told.items()]
            yield Postmortem(
                row.place, {"id": cells["incident_id"]} | facts | told, body, case=case
            )


def heading_of(part: str) -> str:
    return part.replace("_", " ").capitalize()


def _assemble(
    sections: list[Section], names: PartNames
) -> tuple[dict[str, str], list[tuple[str, str]]]:
    filled = [each for each in sections if not PLACEHOLDER.fullmatch(" ".join(each.lines))]
    parts_by_name = dict(names.parts(section.name for section in filled))
    parts: dict[str, str] = {}
    body = []
    for section in filled:
        part, heading, lines = parts_by_name.pop(section.name, None), section.heading, section.lines
        if part in FIELDS:
            parts[part], heading = " ".join(lines), heading_of(part)
        elif part and part != "report":
            # A fact is one line; prose that follows it belongs to no heading.
            parts[part], heading, lines = lines[0].removeprefix("- "), "", lines[1:]
        elif names.is_fact(section.name):
            heading, lines = "", lines[1:]
        if lines:
            body.append((heading, "\n".join(lines)))
    order = {heading_of(field): rank for rank, field in enumerate(FIELDS)}
    body.sort(key=lambda section: order.get(section[0], len(order)) if section[0] else -1)
    return parts, body

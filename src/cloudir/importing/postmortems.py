"""Find the postmortems in files and folders, as named sections."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing.documents import Section, html_sections, markdown_sections
from cloudir.importing.files import read_text
from cloudir.importing.part_names import PartNames
from cloudir.importing.tables import TABLE_SUFFIXES, Row, column_name, read_table
from cloudir.records import FIELDS
from cloudir.sources.html_text import one_line

_log = logging.getLogger(__name__)
_HTML = (".html", ".htm")
_DOCUMENTS = (".md", ".markdown", ".txt", *_HTML)
_LONGEST_DOCUMENT, _LONGEST_TITLE = 1_000_000, 200
_GENERIC_FILE_NAMES = ("readme", "index", "postmortem", "report")
_PLACEHOLDER = re.compile(r"(?i)\W*(n/?a|tb[cd]|todo|none|null|nan|unknown|pending)?\W*")


@dataclass(frozen=True)
class Postmortem:
    """`parts` has the text of each part that it names, and `sections` all that it says."""

    place: str
    parts: dict[str, str]
    sections: list[tuple[str, str]]


def find_postmortems(path: Path, names: PartNames) -> list[Postmortem]:
    if not path.is_dir():
        return list(_in_file(path, names))
    found: list[Postmortem] = []
    for file in sorted(filter(Path.is_file, path.rglob("*"))):
        if any(part.startswith((".", "~$", "__MACOSX")) for part in file.relative_to(path).parts):
            continue
        if file.suffix.lower() in (*_DOCUMENTS, *TABLE_SUFFIXES):
            found += _in_file(file, names)
        else:
            _log.warning("Left out %s: not a table, Markdown, HTML or text.", file)
    if not found:
        raise BadInputError(f"{path} holds no table, Markdown, HTML or text file. Check the path.")
    return found


def _in_file(path: Path, names: PartNames) -> Iterator[Postmortem]:
    if path.suffix.lower() in (".pdf", ".doc", ".docx", ".rtf", ".zip", ".gz"):
        raise BadInputError(
            f"{path} is in a format that cannot be imported. Save it as text, HTML or CSV."
        )
    if path.suffix.lower() not in _DOCUMENTS or _is_table(path, names):
        yield from _in_table(path, names)
        return
    text = read_text(path)
    if len(text) > _LONGEST_DOCUMENT * (10 if path.suffix.lower() in _HTML else 1):
        raise BadInputError(f"{path} is too long for one postmortem. Give each a file of its own.")
    split = html_sections if path.suffix.lower() in _HTML else markdown_sections
    stem = path.resolve().parent.name if path.stem.lower() in _GENERIC_FILE_NAMES else path.stem
    defaults = {"id": one_line(stem), "title": one_line(stem)}
    if day := re.search(r"(?<!\d)20\d\d-[01]\d-[0-3]\d(?!\d)", stem):
        defaults["date"] = day[0]
    yield _assemble(str(path), _with_title(split(text, names), names), names, defaults)


def _is_table(path: Path, names: PartNames) -> bool:
    """A spreadsheet saves its tab-separated files as .txt."""
    lines = read_text(path).splitlines()[:30] if path.suffix.lower() == ".txt" else []
    cells = (map(column_name, re.split(r"[\t;,]", line)) for line in lines if ":" not in line)
    return any(len(names.known.intersection(row)) >= 3 for row in cells)


def _in_table(path: Path, names: PartNames) -> Iterator[Postmortem]:
    rows = read_table(path, names.known)
    columns = {column: names.of(column) for row in rows for column in row}
    if not {*FIELDS, "report"}.intersection(names.parts(columns.values()).values()):
        raise BadInputError(
            f"{path} has no column for a summary, root cause, mitigation or report. It has: "
            f'{", ".join(columns)[:300]}. Name one, as in --map "root_cause=Why".'
        )
    if unknown := [column for column, name in columns.items() if name not in names.known]:
        _log.info("%s: ignored the columns %s; see --map.", path, ", ".join(unknown))
    for row in rows:
        postmortem = _assemble(row.place, list(_row_sections(row, names)), names, {})
        if postmortem.sections or len(postmortem.parts) > 1:
            yield postmortem
        else:
            _log.warning("Left out %s: it holds no report.", row.place)


def _row_sections(row: Row, names: PartNames) -> Iterator[Section]:
    parts = names.parts(map(names.of, row))
    for column, cell in row.items():
        name = names.of(column)
        if cell.startswith('["'):
            with suppress(ValueError):
                cell = "\n".join(map(str, json.loads(cell)))
        if parts.get(name) == "report":
            yield from markdown_sections(cell, names)
        elif name in parts or names.is_prose(name):
            lines = list(filter(None, map(one_line, cell.splitlines())))
            yield Section(name, column.replace("_", " ").capitalize(), lines=lines)


def _with_title(sections: list[Section], names: PartNames) -> list[Section]:
    """With no section named so, the title is the first heading or line."""
    named = [section for section in sections if section.name in names.known]
    top = next((each for each in sections if each not in named or each.level == 1), None)
    if top is None or "title" in names.parts(each.name for each in named).values():
        return sections
    is_opening = top is sections[0] or top.level == 1
    if not is_opening or not (top.heading or len(top.lines[0]) <= _LONGEST_TITLE):
        return sections
    title, *lines = [top.heading, *top.lines] if top.heading else top.lines
    rest = [Section("", "", lines=lines) if each is top else each for each in sections]
    return [Section("title", "Title", lines=[title]), *rest]


def _assemble(
    place: str, sections: list[Section], names: PartNames, defaults: dict[str, str]
) -> Postmortem:
    filled = [each for each in sections if not _PLACEHOLDER.fullmatch(" ".join(each.lines))]
    parts_by_name = dict(names.parts(section.name for section in filled))
    parts: dict[str, str] = {}
    body = []
    for section in filled:
        part, heading, lines = parts_by_name.pop(section.name, None), section.heading, section.lines
        if part in FIELDS:
            parts[part], heading = " ".join(lines), part.replace("_", " ").capitalize()
        elif part and part != "report":
            # A fact is one line; prose that follows it belongs to no heading.
            parts[part], heading, lines = lines[0], "", lines[1:]
        if lines:
            body.append((heading, "\n".join(lines)))
    order = {field.replace("_", " ").capitalize(): rank for rank, field in enumerate(FIELDS)}
    body.sort(key=lambda section: order.get(section[0], len(order)) if section[0] else -1)
    return Postmortem(place, defaults | parts, body)

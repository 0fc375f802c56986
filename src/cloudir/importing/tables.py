"""Read CSV, Excel, JSON or JSON Lines, as people save them, into rows of text."""

import ast
import csv
import io
import json
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, islice, zip_longest
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing.files import LARGEST_FILE, MOST_ROWS, as_seen, read_text, refuse_if_vast
from cloudir.importing.workbooks import read_sheets

_log = logging.getLogger(__name__)
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", *_JSON, *_WORKBOOKS)
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER, _WIDEST_HEADER = 30, 16_384
_SPACE_OR_COMMA = re.compile(r"[\s,]*")
# A spreadsheet takes a text such as "- Restart it" for a formula, and saves only its error.
_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"}


class Row(dict[str, str]):
    """Trimmed cells under their `column_name`s. `place` names the row in a message."""

    def __init__(self, place: str, cells: Iterable[tuple[str, str]]) -> None:
        super().__init__(cells)
        self.place = place


def column_name(heading: str) -> str:
    """`Root Cause`, `rootCause` and `ROOT-CAUSE:` are all `root_cause`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", as_seen(heading))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def read_table(path: Path, expected: Collection[str] = ()) -> list[Row]:
    """The rows that hold anything. `expected` column names tell the header from a title above it.

    A JSON null is an empty cell, and a JSON list or object stays JSON.
    """
    if path.suffix.lower() in _WORKBOOKS:
        rows = _workbook_rows(path, expected)
    else:
        text = read_text(path)
        is_json = path.suffix.lower() in _JSON or re.match(r'\s*(\[\s*)?\{\s*"', text)
        rows = (_json_rows if is_json else _csv_rows)(path, text, expected)
    if filled := [row for row in rows if any(row.values())]:
        return filled
    raise BadInputError(f"{path} holds no rows. Give a table with a header and at least one row.")


def listed_texts(cell: str) -> list[str]:
    """A cell is one text, or a list of texts as JSON or as pandas writes it."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith("[") else ():
        # Python's parser meets deep nesting with a MemoryError.
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            listed = parse(cell)
            if all(isinstance(each, str | None) for each in listed):
                return [(each or "").encode(errors="replace").decode() for each in listed] or [""]
    return [cell]


@dataclass(frozen=True, order=True)
class _Header:
    """The likelier of two candidates is the greater."""

    expected_names: int
    names: int
    height: int  # minus its row number, so that the upper row wins a tie
    known: frozenset[str] = field(default=frozenset(), compare=False)


def _header(grid: Iterable[Sequence[str]], expected: Collection[str]) -> _Header:
    candidates = []
    for number, cells in enumerate(islice(grid, _ROWS_ABOVE_HEADER)):
        names = [name for cell in cells[:_WIDEST_HEADER] if (name := column_name(cell))]
        known = [name for name in names if name in expected]
        # With no name to go by, the first row of several cells is the header.
        width = len(names) if known else min(len(names), 2)
        candidates.append(_Header(len(known), width, -number, frozenset(known)))
    return max(candidates, default=_Header(0, 0, 0))


def _grid_rows(
    place: str, grid: Sequence[Sequence[str]], expected: Collection[str]
) -> Iterator[Row]:
    top = -_header(grid, expected).height
    refuse_if_vast(place, len(grid), len(grid) * max(map(len, grid), default=0))
    names = [column_name(cell) for cell in grid[top]] if grid else []
    # Jira has a column for each label and comment, and those are never read.
    _refuse_repeated_names(place, (name for name in names if name in expected or not expected))
    for number, cells in enumerate(grid[top + 1 :], start=top + 2):
        if any(cell.strip() for cell in cells[len(names) :]):
            raise BadInputError(
                f"{place}, row {number}: there are more cells than the header has columns. "
                "Put quotes around a text that holds the separator."
            )
        pairs = zip_longest(names, cells, fillvalue="")
        row = Row(f"{place}, row {number}", ((n, as_seen(cell).strip()) for n, cell in pairs if n))
        said = {name: cell for name, cell in row.items() if name in expected or not expected}
        for name, cell in said.items():
            if cell in _ERRORS:
                raise BadInputError(
                    f"{row.place}: {name} holds a spreadsheet's error, {cell}. Type its text "
                    "again, after an apostrophe if it begins with -, + or =."
                )
        # The header may come again, or reach down into a row of units.
        again = [column_name(cell[:100]) == n for n, cell in zip(names, cells, strict=False)]
        if not all(again) and sum(name in said for name in compress(names, again)) < 2:
            yield row


def _refuse_repeated_names(place: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if name and count > 1:
            raise BadInputError(f"{place} has {count} columns named {name}. Rename all but one.")


def _csv_rows(path: Path, text: str, expected: Collection[str]) -> Iterator[Row]:
    def split(separator: str, strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
        )

    # A spreadsheet may save a million empty rows below the table.
    end = text.find("\n", len(text.rstrip(f"{_SEPARATORS}\n")))
    text = text if end < 0 else text[:end]
    refuse_if_vast(path, cells=max(map(text.count, f"{_SEPARATORS}\n")))
    csv.field_size_limit(LARGEST_FILE)
    separator = max(_SEPARATORS, key=lambda each: _header(split(each), expected))
    try:
        for _ in split(separator, strict=True):
            pass
    except csv.Error as error:
        # Other quoting mistakes spoil one cell; this one would take in all the rows below it.
        if "end of data" in str(error):
            raise BadInputError(f"{path} has a quote that is never closed. Close it.") from None
    return _grid_rows(str(path), list(islice(split(separator), MOST_ROWS + 1)), expected)


def _workbook_rows(path: Path, expected: Collection[str]) -> Iterator[Row]:
    """The rows of the sheet with the likeliest header, and of any with as good a one."""
    grids = read_sheets(path)
    headers = {name: _header(grid, expected) for name, grid in grids.items()}
    best = max(headers.values(), default=_Header(0, 0, 0))
    for name, header in headers.items():
        is_as_good = (header.expected_names, header.names) == (best.expected_names, best.names)
        if is_as_good or (best.known and header.known == best.known):
            yield from _grid_rows(f"{path}, sheet {name}", grids[name], expected)
        elif header.expected_names > 1:
            lacking = ", ".join(sorted(best.known - header.known))
            _log.warning("Left out %s, sheet %s: it has no column %s.", path, name, lacking)


def _json_rows(path: Path, text: str, expected: Collection[str]) -> Iterator[Row]:
    refuse_if_vast(path, cells=max(map(text.count, ",[{")))  # before parsing takes the memory
    records = list(islice(_json_values(path, text), MOST_ROWS + 1))
    match records:
        case [list() as listed]:
            records = listed
        case [dict() as wrapper]:
            is_record = "fields" in wrapper and "id" in wrapper
            records = (not is_record and _inner_records(wrapper, expected)) or records
    refuse_if_vast(path, rows=len(records))
    for number, record in enumerate(records, start=1):
        place = f"{path}, record {number}"
        if not isinstance(record, dict):
            raise BadInputError(f'{place} is not an object. Write it as {{"name": "value"}}.')
        names = [column_name(key) for key in record]
        _refuse_repeated_names(place, names)
        yield Row(place, zip(names, map(_cell, record.values()), strict=True))


def _json_values(path: Path, text: str) -> Iterator[object]:
    """One value after another, so that JSON and JSON Lines read alike under either name."""
    decoder, position = json.JSONDecoder(strict=False), 0
    try:
        while (gap := _SPACE_OR_COMMA.match(text, position)) and gap.end() < len(text):
            value, position = decoder.raw_decode(text, gap.end())
            yield value
    except ValueError as error:
        raise BadInputError(f"{path} is not valid JSON: {error}. Correct it there.") from None
    except RecursionError:
        raise BadInputError(f"{path} is nested too deeply. Give a flat list of objects.") from None


def _inner_records(wrapper: object, expected: Collection[str], depth: int = 4) -> list[object]:
    """The records of `{"data": {"incidents": [...]}}`, as against one record with a list."""

    def known(record: object) -> int:
        return (
            sum(column_name(key) in expected for key in record) if isinstance(record, dict) else 0
        )

    if isinstance(wrapper, list):
        return wrapper if all(isinstance(record, dict) for record in wrapper) else []
    if not (depth and isinstance(wrapper, dict)):
        return []
    if known(wrapper) > 1:
        return [wrapper]
    tables = filter(None, (_inner_records(each, expected, depth - 1) for each in wrapper.values()))
    return max(tables, key=lambda table: known(table[0]), default=[])


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    text = text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
    return as_seen(text).strip() if isinstance(value, str) else text

"""Print results to stdout and messages to stderr, safely for a terminal or a spreadsheet."""

import csv
import json
import math
import re
import sys
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate
from typing import Any, Literal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cloudir.errors import Problem
from cloudir.progress import write_line
from cloudir.spreadsheet import inert

Format = Literal["table", "csv", "json"]
Row = Mapping[str, Any]

WIDTH = 100
_LONGEST_CELL = 300
_NARROWEST_TEXT = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without the control characters by which text could steer a terminal."""
    return _CONTROL.sub("", text)


def note(message: str) -> None:
    write_line(printable(message))


def complain(level: str, message: str) -> None:
    note(f"{level}: {message}")


def show_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        complain("Error" if problem.failed else "Warning", str(problem))


@contextmanager
def reported(problems: Sequence[Problem]) -> Iterator[None]:
    """Print a run's problems, let the block print its results, then exit 1 if a part failed."""
    show_problems(problems)
    yield
    if any(problem.failed for problem in problems):
        sys.exit(1)


def show_rows(rows: Sequence[Row], form: Format, columns: Sequence[str] | None = None) -> None:
    """Print rows. Give `columns` where there may be no row to take them from."""
    columns = columns or list(rows[0] if rows else ())
    if form == "json":
        text = json.dumps(_json_value(rows), ensure_ascii=False, allow_nan=False)
        print(_CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text))  # json escapes only some
    elif form == "csv":
        writer = csv.writer(sys.stdout)
        writer.writerow(map(_csv_cell, columns))
        writer.writerows([_csv_cell(row[name]) for name in columns] for row in rows)
    else:
        show_table(rows, columns)


def show_records(kind: type[Any], records: Sequence[Any], form: Format) -> None:
    show_rows([*map(asdict, records)], form, [field.name for field in fields(kind)])


def show_table(rows: Sequence[Row], columns: Sequence[str], title: str | None = None) -> None:
    """As many of the columns as fit; long text wraps, and numbers do not."""
    cells = [{name: _cell(row[name]) for name in columns} for row in rows]
    texts = {n for n in columns if any(isinstance(row[n], str | list | dict) for row in rows)}
    widths = {name: width_of(name, cells) for name in columns}
    wrapped = {name for name in texts if widths[name] > _NARROWEST_TEXT * 1.5}
    ends = accumulate((_NARROWEST_TEXT if n in wrapped else widths[n]) + 2 for n in columns)
    shown = columns[: max(1, sum(end <= WIDTH + 1 for end in ends))]
    draw_table(title, [cells], shown, texts, wrapped)
    if hidden := columns[len(shown) :]:
        note(f"No room for {', '.join(hidden)}. --format csv or json gives every column.")


def width_of(column: str, rows: Sequence[Mapping[str, str]]) -> int:
    return max(map(len, [column, *(row[column] for row in rows)]))


def draw_table(
    title: str | None,
    sections: Sequence[Sequence[Mapping[str, str]]],
    columns: Sequence[str],
    left_aligned: Container[str],
    wrapped: Container[str],
    gap: int = 1,
) -> None:
    """The sections are spaced apart."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, gap, 0, 0))
    for name in columns:
        side: Literal["left", "right"] = "left" if name in left_aligned else "right"
        heading = Text(printable(name))
        table.add_column(heading, justify=side, no_wrap=name not in wrapped, overflow="fold")
    for section in sections:
        for row in section:
            table.add_row(*(Text(printable(row[name])) for name in columns))
        table.add_section()
    Console(width=WIDTH).print(*[Text(printable(title), "bold")] if title else [], table)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 0.1 or not value else f"{value:.2g}"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    text = " ".join(printable(str(value)).split())
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def _csv_cell(value: object) -> object:
    """CSV has no escapes, and reaches a terminal through a pipe too, so control codes go."""
    value = _json_value(value)
    return inert(printable(value) if isinstance(value, str) else value)


def _json_value(value: Any) -> Any:
    """The value in types that JSON has."""
    if isinstance(value, Mapping):
        return {str(key): _json_value(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(each) for each in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)

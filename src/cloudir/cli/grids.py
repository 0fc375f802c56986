"""Dense tables of figures, for the commands that must show many columns side by side."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cloudir.analysis.filters import ALL
from cloudir.cli.output import WIDTH, Format, note, printable, show_rows

_WRAPPED = ("model", "finding", "incident")
_WORDS = (*_WRAPPED, "item", "source", "task", "mode", "metric")


def show_records(kind: type[Any], records: Sequence[Any], form: Format) -> None:
    show_rows([*map(asdict, records)], form, [field.name for field in fields(kind)])


def show_grid(title: str, *sections: Sequence[Mapping[str, str]]) -> None:
    """Sections stand apart, and empty columns are left out. To fit, names wrap; figures never."""
    rows = [row for section in sections for row in section]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    needed = sum(max(len(name), *(len(row[name]) for row in rows)) + 2 for name in columns)
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, needed <= WIDTH, 0, 0)
    )
    for name in columns:
        table.add_column(
            name,
            justify="left" if name in _WORDS else "right",
            no_wrap=name not in _WRAPPED,
            overflow="fold",
        )
    for section in sections:
        for place, row in enumerate(section, start=1):
            cells = (Text(printable(row[name])) for name in columns)
            table.add_row(*cells, end_section=place == len(section))
    Console(width=WIDTH).print(Text(printable(title), "bold"), table, "")


def explain(text: str) -> None:
    note(textwrap.fill(text, WIDTH))


def scope(source: str) -> str:
    return "all public sources" if source == ALL else source


def number(value: float | None, form: str = ".1f") -> str:
    return "" if value is None else format(value, form)


def with_interval(
    value: float | None, low: float | None, high: float | None, form: str = ".1f"
) -> str:
    reach = "" if low is None or high is None else f" ±{(high - low) / 2:.1f}"
    return number(value, form) + reach

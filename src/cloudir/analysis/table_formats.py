"""One table as Markdown, CSV and LaTeX.

tabulate would save nothing: it escapes no Markdown, and its longtable has no caption or booktabs.
"""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cloudir.spreadsheet import inert

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
}
_HEADING_WIDTH = 9
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __format__(self, form: str) -> str:
        if self.value is None:
            return ""
        if self.low is None or self.high is None:
            return f"{self.value:{form}}"
        return f"{self.value:{form}} ±{(self.high - self.low) / 2:.1f}"


Cell = str | int | float | Estimate | None
Row = Mapping[str, Cell]


@dataclass(frozen=True)
class Table:
    """`name` is the stem of its files. Every row has the same columns."""

    name: str
    caption: str
    rows: Sequence[Row]

    def write(self, folder: Path) -> list[Path]:
        forms = {"md": _markdown(self), "csv": _csv(self), "tex": _latex(self)}
        paths = {folder / f"{self.name}.{suffix}": text for suffix, text in forms.items()}
        for path, text in paths.items():
            path.write_text(text, encoding="utf-8", newline="")
        return list(paths)


def as_markdown(text: str) -> str:
    """On one line, and escaped so that it stays text."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _markdown(table: Table) -> str:
    header, *rows = _lines(table, as_markdown)
    rule = ["---" if side == "l" else "--:" for side in _alignment(table)]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows) if cells]
    return "\n".join([as_markdown(table.caption), "", *lines, ""])


def _latex(table: Table) -> str:
    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    names, *body = _lines(table, escape)
    pieces = (textwrap.wrap(name, _HEADING_WIDTH, break_long_words=False) for name in names)
    stacked = [r"\shortstack{" + r"\\".join(lines) + "}" for lines in pieces]
    header, *rows = (" & ".join(cells) + r" \\" for cells in (stacked, *body))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,longtable}, and a landscape page.",
            r"\begingroup\scriptsize\setlength{\tabcolsep}{2pt}",
            rf"\begin{{longtable}}{{{_alignment(table) or 'l'}}}",
            rf"\caption{{{escape(table.caption)}}}\label{{tab:{table.name}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
            *(r"\toprule", header, r"\midrule", r"\endhead"),
            *rows,
            r"\bottomrule",
            r"\end{longtable}\endgroup",
            "",
        ]
    )


def _csv(table: Table) -> str:
    """With every digit, and with an estimate's bounds in columns of their own."""
    rows = [_with_bounds(row) for row in table.rows]
    text = io.StringIO()
    csv.writer(text).writerows([*rows[:1], *(map(inert, row.values()) for row in rows)])
    return text.getvalue()


def _with_bounds(row: Row) -> dict[str, object]:
    cells: dict[str, object] = {}
    for name, cell in row.items():
        if isinstance(cell, Estimate):
            cells |= {name: cell.value, f"{name}_low": cell.low, f"{name}_high": cell.high}
        else:
            cells[name] = cell
    return cells


def _lines(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    def text(cell: Cell) -> str:
        form = ".1f" if isinstance(cell, float | Estimate) else ""
        shown = "" if cell is None else format(cell, form)
        return escape(" ".join(shown.split()))

    header = [text(name.replace("_", " ")) for row in table.rows[:1] for name in row]
    return [header, *([text(cell) for cell in row.values()] for row in table.rows)]


def _alignment(table: Table) -> str:
    first = [cell for row in table.rows[:1] for cell in row.values()]
    return "".join("l" if isinstance(cell, str) else "r" for cell in first)

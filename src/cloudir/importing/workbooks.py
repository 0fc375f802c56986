"""Read a workbook's sheets in a process of their own.

The reader sets memory aside for a sheet's whole extent before it can tell how large that is, and
aborts its process if it cannot. One stray cell far from the table asks for gigabytes.
"""

import io
import json
import resource
import subprocess
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from cloudir.errors import BadInputError
from cloudir.importing.files import MOST_CELLS, read_packed, refuse_if_vast

Grids = dict[str, list[list[str]]]
_MOST_MEMORY = 2 * 2**30


def read_sheets(path: Path) -> Grids:
    """The cells of each visible sheet."""
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    reader = subprocess.run(command, input=read_packed(path), capture_output=True, check=False)
    if reader.returncode < 0 or b"Cell limit exceeded" in reader.stderr:
        refuse_if_vast(path, cells=MOST_CELLS + 1)
    if reader.returncode:
        raise BadInputError(
            f"{path} is not a workbook, is damaged, or has a password. Save it again as .xlsx."
        )
    result: Grids | str = json.loads(reader.stdout)
    if isinstance(result, str):
        raise BadInputError(result)
    return result


def _grids(name: str, content: bytes) -> Grids | str:
    """Or the reason to refuse them."""
    import psutil

    usual, hard = resource.getrlimit(resource.RLIMIT_AS)
    wanted = psutil.Process().memory_info().vms + _MOST_MEMORY
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (min(wanted, hard) if hard > 0 else wanted, hard))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [
        _sheet(book, each.name)
        for each in book.sheets_metadata
        if (each.typ, each.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    ]
    resource.setrlimit(resource.RLIMIT_AS, (usual, hard))
    extents = [(sheet.end[0] + 1, sheet.end[1] + 1) for sheet in sheets if sheet.end]
    try:
        refuse_if_vast(name, sum(rows for rows, _ in extents), sum(r * c for r, c in extents))
    except BadInputError as error:
        return str(error)
    return {sheet.name: _grid(sheet) for sheet in sheets}


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _grid(sheet: CalamineSheet) -> list[list[str]]:
    """A cell that is merged down several rows is in each of them that says something of its own."""
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    grid = [[*map(_text, row)] for row in rows]
    with suppress(MergedCellsNotSupported):  # in OpenDocument
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in grid[top + 1 : bottom + 1]:
                if left < len(row) and any(row):
                    row[left] = grid[top][left]
    return grid


def _text(cell: object) -> str:
    match cell:
        case CellError():
            return "" if cell.value == "#N/A" else cell.value
        case bool():
            return str(cell).lower()
        case float():
            return str(round(cell, 9)).removesuffix(".0")
        case date():
            return f"{cell:%Y-%m-%d %H:%M:%S}"
    return str(cell)


if __name__ == "__main__":
    json.dump(_grids(sys.argv[1], sys.stdin.buffer.read()), sys.stdout)

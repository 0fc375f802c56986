"""Read a workbook's sheets in a process of their own.

The reader sets memory aside for a sheet's whole extent before it can tell how large that is, and
aborts its process if it cannot. One stray cell in the last row and column asks for 550 GB.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

from cloudir.errors import BadInputError
from cloudir.importing.files import MOST_CELLS, read_packed, refuse_if_vast

Grids = dict[str, list[list[str]]]
_MOST_MEMORY = 2 * 2**30


def read_sheets(path: Path) -> Grids:
    """The cells of each visible sheet."""
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    reader = subprocess.run(command, input=read_packed(path), capture_output=True, check=False)
    if reader.returncode < 0:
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
    import fastexcel
    import psutil

    usual, hard = resource.getrlimit(resource.RLIMIT_AS)
    wanted = psutil.Process().memory_info().vms + _MOST_MEMORY
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (min(wanted, hard) if hard > 0 else wanted, hard))
    book = fastexcel.read_excel(content)
    sheets = [
        book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        for sheet in book.sheet_names
    ]
    resource.setrlimit(resource.RLIMIT_AS, (usual, hard))
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"]
    try:
        refuse_if_vast(
            name, sum(each.height for each in sheets), sum(s.height * s.width for s in sheets)
        )
    except BadInputError as error:
        return str(error)
    return {sheet.name: [*map(list, sheet.to_polars().fill_null("").rows())] for sheet in sheets}


if __name__ == "__main__":
    json.dump(_grids(sys.argv[1], sys.stdin.buffer.read()), sys.stdout)

"""A user's file as bytes or as text, and the limits on its size."""

import io
import zipfile
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from cloudir.errors import BadInputError
from cloudir.sources.html_text import INVISIBLE

LARGEST_FILE = 200_000_000
MOST_ROWS, MOST_CELLS = 200_000, 5_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    _refuse_if_large(path, len(content))
    return content


def read_packed(path: Path) -> bytes:
    """A file that may be a zip archive, as Word's and Excel's are. The limit holds unpacked too."""
    content = read_bytes(path)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _refuse_if_large(path, sum(part.file_size for part in archive.infolist()))
    return content


def _refuse_if_large(path: Path, size: int) -> None:
    if size > LARGEST_FILE:
        raise BadInputError(f"{path} holds more than {LARGEST_FILE // 10**6} MB. Split it.")


def refuse_if_vast(table: Path | str, rows: int = 0, cells: int = 0) -> None:
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise BadInputError(
            f"{table} spans more than {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. "
            "Split it, or delete any stray cell far from the table."
        )


def read_text(path: Path) -> str:
    """The text, with every line ending as a line feed."""
    readings = from_bytes(read_bytes(path), cp_isolation=_ENCODINGS)
    # Bytes that spell anything beyond ASCII in UTF-8 are UTF-8, however odd the text looks.
    text = min(
        readings, key=lambda each: each.encoding != "utf_8" or "\0" in str(each), default=None
    )
    if text is None:
        raise BadInputError(f"{path} is not text in Unicode or Windows-1252. Save it as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a\0")


def as_seen(text: str) -> str:
    """Without what pasting brings along unseen, such as colour codes and no-break spaces."""
    return INVISIBLE.sub("", text).replace("\xa0", " ").replace("\r\n", "\n")

"""A user's file as bytes or as text."""

from pathlib import Path

from charset_normalizer import from_bytes

from cloudir.errors import BadInputError

LARGEST_FILE = 200_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    refuse_if_large(path, len(content))
    return content


def refuse_if_large(path: Path, size: int) -> None:
    if size > LARGEST_FILE:
        raise BadInputError(f"{path} holds more than {LARGEST_FILE // 10**6} MB. Split it.")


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

"""Keep text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

# A formula that has an apostrophe already gets another, so that reading can undo it.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def as_typed(cell: str) -> str:
    """The text that `inert` was given."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell

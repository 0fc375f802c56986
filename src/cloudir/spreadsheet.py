"""Keep text from running as a formula when a CSV file is opened in a spreadsheet."""

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_OPENINGS) else cell

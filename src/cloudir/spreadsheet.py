"""Keep text from running as a formula when a CSV file is opened in a spreadsheet."""

_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_OPENINGS) else cell


def as_typed(cell: str) -> str:
    """The text that `inert` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_OPENINGS) else cell

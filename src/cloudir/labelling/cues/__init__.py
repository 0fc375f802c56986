"""How vendors word the parts of a report, as tables of patterns."""

import re


def either(table: str) -> str:
    """A pattern for any entry of a table. A comma and a space, or a new line, part the entries."""
    entries = (entry for entry in re.split(r",? *\n\s*|, ", table.strip()) if entry)
    return f"(?:{'|'.join(entries)})"


def phrases(table: str) -> re.Pattern[str]:
    """Finds any entry of a table as whole words, in any letter case."""
    return re.compile(rf"(?<!\w){either(table)}(?!\w)", re.IGNORECASE)

"""How vendors word the parts of a report, as tables of regular expressions.

A comma and a space, or a new line, part a table's entries. "~3 " stands for up to three words.
"""

import re


def either(table: str) -> str:
    """A pattern for any entry of a table."""
    entries = "|".join(re.split(r"\n\s*|, ", table.strip()))
    spelt_out = re.sub(r"~(\d+) ", r"([^\\s,;]+ ){0,\1}", entries)
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", f"({spelt_out})")


def phrases(table: str) -> re.Pattern[str]:
    """Finds any entry of a table as whole words, in any letter case."""
    return re.compile(rf"(?<!\w){either(table)}(?!\w)", re.IGNORECASE)

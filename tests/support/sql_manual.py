"""Rewrite the end of docs/sql.md from the SQL files: python -m tests.support.sql_manual"""

import tempfile
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from cloudir.store.adhoc import meaning
from cloudir.store.session import scripts
from cloudir.store.snapshot import reading

PAGE = Path(__file__).parents[2] / "docs" / "sql.md"
_MARK = "<!-- The rest is written by: python -m tests.support.sql_manual -->\n"


def current_page(home):
    lines = ["", "## Named questions", "", "| Question | Asks |", "|---|---|"]
    lines += [f"| `{name}` | {_cell(meaning(text))} |" for name, text in scripts("queries").items()]
    lines += ["", "## Views"]
    with reading(home) as session:
        rows = session.rows("adhoc.schema")
    for (view, row_is), columns in groupby(rows, itemgetter("view", "row_is")):
        lines += [
            "",
            f"### `{view}`",
            "",
            row_is,
            "",
            "| Column | Type | Meaning |",
            "|---|---|---|",
        ]
        lines += [f"| `{c['column']}` | {c['type']} | {_cell(c['meaning'])} |" for c in columns]
    by_hand = PAGE.read_text(encoding="utf-8").partition(_MARK)[0]
    return by_hand + _MARK + "\n".join(lines) + "\n"


def _cell(text):
    return (text or "").replace("|", "\\|")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PAGE.write_text(current_page(Path(scratch)), encoding="utf-8")

"""The steps' SQL: `sql/statements/FILE.sql` holds statements, each under `-- name: NAME`."""

import re
from functools import cache
from importlib.resources import files


@cache
def statement(name: str) -> str:
    """The statement called `FILE.NAME`."""
    file, _, wanted = name.partition(".")
    text = (files("cloudir.sql") / "statements" / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))[wanted]

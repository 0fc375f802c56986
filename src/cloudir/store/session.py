"""Named statements and bulk writes on one open connection."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb
from pydantic import TypeAdapter

from cloudir.store.engine import run

if TYPE_CHECKING:
    import polars as pl

SQL = Path(str(files("cloudir.sql")))
_Record = TypeVar("_Record")
# By table, the column that says which row is newer. A row that lacks it gets the store's time.
_ORDERED_BY = {
    "assignments": "assigned_at",
    "fetches": "fetched_at",
    "labels": "labelled_at",
    "pair_scores": "scored_at",
    "questions": "asked_at",
    "resolutions": "recorded_at",
    "reviews": "judged_at",
    "seals": "recorded_at",
    "crawls": "stored_at",
    "decisions": "stored_at",
    "refreshes": "stored_at",
    "releases": "stored_at",
    "revisions": "stored_at",
    "sealed_reports": "stored_at",
    "usage": "stored_at",
    "validations": "stored_at",
}


class Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self._now: datetime | None = None

    @property
    def now(self) -> datetime:
        """The store's time for this transaction: later than any before, whatever the clock says."""
        return self._now or self.advance()

    def advance(self) -> datetime:
        """Make what is stored next newer than all so far, also in this transaction."""
        now: datetime = self.values("clock.advance")[0]
        self._now = now
        return now

    def execute(self, name: str, /, **parameters: object) -> None:
        run(self.connection, statement(name), parameters)

    def frame(self, name: str, /, **parameters: object) -> "pl.DataFrame":
        frame: pl.DataFrame = self.connection.sql(statement(name), params=parameters).pl()
        return frame

    def rows(self, name: str, /, **parameters: object) -> list[dict[str, Any]]:
        result = self.connection.execute(statement(name), parameters)
        columns = [column[0] for column in result.description]
        return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]

    def records(self, kind: type[_Record], name: str, /, **parameters: object) -> list[_Record]:
        """The rows as records whose fields have the columns' names."""
        adapter: TypeAdapter[_Record] = _adapter(kind)  # type: ignore[arg-type]
        return [adapter.validate_python(row) for row in self.rows(name, **parameters)]

    def values(self, name: str, /, **parameters: object) -> list[Any]:
        """The first column."""
        return [row[0] for row in self.connection.execute(statement(name), parameters).fetchall()]

    def append(self, table: str, rows: Iterable[dict[str, Any]]) -> None:
        """Add rows to a table of `internal`. One whose key is taken is left out."""
        self._insert("IGNORE", table, rows)

    def replace(self, table: str, rows: Iterable[dict[str, Any]]) -> None:
        """Add rows to a table of `internal`, over any that have their keys."""
        self._insert("REPLACE", table, rows)

    def delete(self, table: str, column: str, values: list[str]) -> None:
        """Delete the rows of a table of `internal` that have one of the values."""
        rows = f"internal.{table} WHERE {json.dumps(column)} IN (SELECT unnest($1::TEXT[]))"
        run(self.connection, f"DELETE FROM {rows}", [values])

    def _insert(self, conflict: str, table: str, rows: Iterable[dict[str, Any]]) -> None:
        import pyarrow  # slow to import, and readers never need it

        frame = pyarrow.Table.from_pylist([*rows])
        if frame.num_rows:
            if (column := _ORDERED_BY.get(table)) and column not in frame.column_names:
                frame = frame.append_column(column, pyarrow.repeat(self.now, frame.num_rows))
            self.connection.register("new_rows", frame)
            target = f"internal.{table} ({', '.join(map(json.dumps, frame.column_names))})"
            run(self.connection, f"INSERT OR {conflict} INTO {target} SELECT * FROM new_rows")
            self.connection.unregister("new_rows")


_adapter = cache(TypeAdapter)


def scripts(folder: str) -> dict[str, str]:
    """The SQL files in a folder of `sql/`, by name and in that order."""
    paths = sorted((SQL / folder).glob("*.sql"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


@cache
def statement(name: str) -> str:
    """The SQL called `FILE.NAME`: what follows `-- name: NAME` in `sql/statements/FILE.sql`."""
    file, _, wanted = name.partition(".")
    text = (SQL / "statements" / f"{file}.sql").read_text(encoding="utf-8")
    _, *parts = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))[wanted]

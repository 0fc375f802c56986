"""Run a person's SQL on the snapshot, where it can change nothing."""

from pathlib import Path
from typing import Any

import duckdb

from cloudir.errors import BadInputError
from cloudir.store.engine import is_file_error, run
from cloudir.store.snapshot import reading

# A PIVOT is a MULTI, since DuckDB first looks up its columns.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.MULTI)
_ONE_SELECT = "cloudir sql only reads. Give it exactly one SELECT."


def ask(home: Path, query: str, **parameters: object) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and the rows. Columns that share a name are told apart by a number."""
    with reading(home, own_engine=True) as session:
        connection = session.connection
        run(connection, "SET enable_external_access = false; SET lock_configuration = true")
        try:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type not in _READING:
                raise BadInputError(_ONE_SELECT)
            result = connection.sql(query, params=parameters or None)
            if result is None:
                raise BadInputError(_ONE_SELECT)
            result = result.select("*")
            columns, rows = result.columns, result.fetchall()
        except duckdb.Error as error:
            if is_file_error(error):
                raise
            advice = "List the views and their columns with: cloudir sql --schema"
            raise BadInputError(f"The query failed. {error}\n{advice}") from None
    return columns, [dict(zip(columns, row, strict=True)) for row in rows]


def meaning(query: str) -> str:
    """A named query's first line describes it."""
    return query.splitlines()[0].removeprefix("-- ")

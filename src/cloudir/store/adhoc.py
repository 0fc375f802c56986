"""Run a person's SQL on the snapshot, where it can change nothing."""

from pathlib import Path
from typing import Any

import duckdb

from cloudir.errors import BadInputError
from cloudir.store.engine import run
from cloudir.store.snapshot import connect


def ask(home: Path, query: str) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns and the rows. Columns that share a name are told apart by a number."""
    with connect(home) as connection:
        run(connection, "SET enable_external_access = false; SET lock_configuration = true")
        try:
            kinds = [statement.type for statement in connection.extract_statements(query)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise BadInputError("cloudir sql only reads. Give it exactly one SELECT.")
            result = connection.sql(query).select("*")
            columns, rows = result.columns, result.fetchall()
        except duckdb.Error as error:
            advice = 'List the views with: cloudir sql "SHOW TABLES"'
            raise BadInputError(f"The query failed. {error}\n{advice}") from None
    return columns, [dict(zip(columns, row, strict=True)) for row in rows]

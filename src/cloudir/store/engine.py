"""A DuckDB connection that never downloads anything and shows times in UTC."""

from pathlib import Path

import duckdb

# DuckDB 1.x clients can read this format, and small row groups keep one-row updates quick.
WRITABLE = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 2048"
READ_ONLY = "READ_ONLY"


def attach(path: Path, options: str) -> duckdb.DuckDBPyConnection:
    """A fresh in-memory engine, since DuckDB would reuse its open copy of a replaced file."""
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    try:
        run(connection, "SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        run(connection, f"ATTACH {quoted(str(path))} AS cloudir ({options}); USE cloudir")
    except BaseException:
        connection.close()
        raise
    return connection


def run(connection: duckdb.DuckDBPyConnection, sql: str, parameters: object = None) -> None:
    """Execute to the end: DuckDB refuses further work while a result is left unread."""
    connection.execute(sql, parameters).fetchall()


def quoted(text: str) -> str:
    """A string literal, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"

"""A DuckDB connection that never downloads anything and shows times in UTC."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

import duckdb

# DuckDB 1.x clients can read this format, and small row groups keep one-row updates quick.
WRITABLE = "STORAGE_VERSION 'v1.2.0', ROW_GROUP_SIZE 2048"
READ_ONLY = "READ_ONLY"
_USE = "SET enable_progress_bar = false; USE cloudir"
_FILE_ERRORS = (
    duckdb.Error,  # this class itself is raised for a block with a wrong checksum
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.TransactionException,
    duckdb.FatalException,
)

_idle_engines: SimpleQueue[duckdb.DuckDBPyConnection] = SimpleQueue()


def attach(path: Path, options: str) -> duckdb.DuckDBPyConnection:
    """A fresh in-memory engine, since DuckDB would reuse its open copy of a replaced file."""
    connection = _new_engine()
    try:
        _attach(connection, path, options)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def briefly_attached(path: Path, options: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """As `attach`, on an engine that is used again: starting one costs more than most queries."""
    try:
        engine = _idle_engines.get_nowait()
    except Empty:
        engine = _new_engine()
    try:
        with engine.cursor() as connection, interruptible(connection):
            _attach(connection, path, options)
            yield connection
        run(engine, "DETACH cloudir")
    except BaseException:
        engine.close()
        raise
    _idle_engines.put(engine)


@contextmanager
def another_connection(attached: duckdb.DuckDBPyConnection) -> Iterator[duckdb.DuckDBPyConnection]:
    """To the same file, with its own transaction and temporary tables."""
    with attached.cursor() as connection, interruptible(connection):
        run(connection, _USE)
        yield connection


@contextmanager
def interruptible(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """DuckDB turns a signal during a query into an error, after which a run would go on."""
    try:
        yield
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            connection.interrupt()  # or its other threads finish the query first
            raise KeyboardInterrupt from None
        raise


def _new_engine() -> duckdb.DuckDBPyConnection:
    """With no temporary folder: a query would spill private text into the working directory."""
    return duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})


def _attach(connection: duckdb.DuckDBPyConnection, path: Path, options: str) -> None:
    try:
        run(connection, "SET GLOBAL TimeZone = 'UTC'")
        run(connection, f"ATTACH {quoted(str(path))} AS cloudir ({options}); {_USE}")
    except duckdb.Error as error:  # whatever its class, it is about the file
        raise duckdb.IOException(str(error)) from None


def is_file_error(error: duckdb.Error) -> bool:
    """Whether the file is damaged, in use or on a full disk, and the query is not at fault."""
    return type(error) in _FILE_ERRORS


def run(connection: duckdb.DuckDBPyConnection, sql: str, parameters: object = None) -> None:
    """Execute to the end: DuckDB refuses further work while a result is left unread."""
    connection.execute(sql, parameters).fetchall()


def count_rows(connection: duckdb.DuckDBPyConnection) -> dict[str, int]:
    """By table. Hashing makes DuckDB read every block, and so test each block's own checksum."""
    count = "SELECT count(*), bit_xor(hash(every_row)) FROM internal.{} AS every_row"
    names = "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'internal' ORDER BY 1"
    tables = [name for (name,) in connection.sql(names).fetchall()]
    return {table: connection.sql(count.format(table)).fetchall()[0][0] for table in tables}


def quoted(text: str) -> str:
    """A string literal, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"

"""Write a database file anew, since DuckDB leaves deleted rows in its free blocks."""

from pathlib import Path

import duckdb

from cloudir.atomic import replacing
from cloudir.errors import CloudirError
from cloudir.store.engine import WRITABLE, attach, quoted, run
from cloudir.store.files import locked, log_of


def compact(path: Path) -> None:
    with locked(path), replacing(path) as partial:
        log_of(partial).unlink(missing_ok=True)
        try:
            with attach(path, WRITABLE) as connection:
                run(connection, "CHECKPOINT cloudir")
                run(connection, f"ATTACH {quoted(str(partial))} AS compacted ({WRITABLE})")
                run(connection, "COPY FROM DATABASE cloudir TO compacted")
                run(connection, "CHECKPOINT compacted")
        except duckdb.Error as error:
            raise CloudirError(
                f"{path} could not be written anew, so deleted text may still be in it: {error}\n"
                "Check the disk's free space, and run this again."
            ) from None

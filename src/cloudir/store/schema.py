"""Bring a file up to date: numbered migrations for its tables, then its views and data."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files

import duckdb

from cloudir import core
from cloudir.errors import BadInputError
from cloudir.records import content_hash
from cloudir.store.built_in import install
from cloudir.store.engine import quoted, run
from cloudir.store.session import Session

_FORMAT_TABLE = """
CREATE SCHEMA IF NOT EXISTS internal;
CREATE TABLE IF NOT EXISTS internal.format (version INTEGER NOT NULL, views TEXT NOT NULL);
"""

Migration = str | Callable[[duckdb.DuckDBPyConnection], None]


@dataclass(frozen=True)
class Schema:
    migrations: tuple[Migration, ...]
    views: tuple[str, ...] = ()
    has_release: bool = False

    @cached_property
    def _stamp(self) -> str:
        """Of what is made anew whenever it changes."""
        release = [core.manifest()["content_hash"]] if self.has_release else []
        return content_hash(self.views, *release)

    def is_current(self, connection: duckdb.DuckDBPyConnection) -> bool:
        version, views = stored_format(connection)
        if version > len(self.migrations):
            raise BadInputError(
                f"This store has format {version}, from a newer CloudIR Live; this one reads up to "
                f"{len(self.migrations)}. Upgrade cloudir-live. The store was not touched."
            )
        return (version, views) == (len(self.migrations), self._stamp)

    def upgrade(self, connection: duckdb.DuckDBPyConnection) -> None:
        """In one transaction, which DuckDB rolls back if the connection closes on an error."""
        version, _ = stored_format(connection)
        run(connection, "BEGIN")
        run(connection, _FORMAT_TABLE)
        for migration in self.migrations[version:]:
            if isinstance(migration, str):
                run(connection, migration)
            else:
                migration(connection)
        for view in self.views:
            run(connection, view + _comments(view))
        if self.has_release:
            install(Session(connection))
        run(connection, "DELETE FROM internal.format")
        run(
            connection,
            "INSERT INTO internal.format VALUES (?, ?)",
            [len(self.migrations), self._stamp],
        )
        run(connection, "COMMIT")


@cache
def live_schema() -> Schema:
    return Schema(_migrations(), _scripts("views"), has_release=True)


@cache
def vault_schema() -> Schema:
    return Schema(_scripts("vault"))


def stored_format(connection: duckdb.DuckDBPyConnection) -> tuple[int, str]:
    try:
        [(version, views)] = connection.sql("SELECT version, views FROM internal.format").fetchall()
    except duckdb.CatalogException:
        return 0, ""
    return version, views


def _migrations() -> tuple[Migration, ...]:
    """One that needs more than the store holds is a module, with a function `migrate`."""

    def module(name: str) -> Migration:
        return lambda connection: import_module(name).migrate(connection)

    paths = sorted((files("cloudir.sql") / "migrations").iterdir(), key=lambda path: path.name)
    return tuple(
        path.read_text(encoding="utf-8")
        if path.name.endswith(".sql")
        else module(f"cloudir.sql.migrations.{path.name.removesuffix('.py')}")
        for path in paths
        if path.name.endswith((".sql", ".py"))
    )


def _scripts(folder: str) -> tuple[str, ...]:
    paths = sorted((files("cloudir.sql") / folder).iterdir(), key=lambda path: path.name)
    return tuple(path.read_text(encoding="utf-8") for path in paths if path.name.endswith(".sql"))


def _comments(view: str) -> str:
    """A view's first line becomes its comment, and each `-- column: text` line its column's."""
    header, _, rest = view.partition("CREATE OR REPLACE VIEW ")
    name, meaning = rest.split()[0], header.splitlines()[0].removeprefix("-- ")
    columns = re.findall(r"^-- ([a-z0-9_]+): (.+)$", header, flags=re.MULTILINE)
    return f"COMMENT ON VIEW {name} IS {quoted(meaning)};" + "".join(
        f'COMMENT ON COLUMN {name}."{column}" IS {quoted(text)};' for column, text in columns
    )

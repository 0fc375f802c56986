"""Bring a file up to date: numbered migrations for its tables, then its views and data."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path

import duckdb

from cloudir import core
from cloudir.errors import BadInputError
from cloudir.records import content_hash
from cloudir.store.appends import append_release
from cloudir.store.engine import quoted, run
from cloudir.store.session import SQL, Session, scripts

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
            _install_release(Session(connection))
        run(connection, "DELETE FROM internal.format")
        run(
            connection,
            "INSERT INTO internal.format VALUES (?, ?)",
            [len(self.migrations), self._stamp],
        )
        run(connection, "COMMIT")


@cache
def live_schema() -> Schema:
    paths = sorted(p for p in (SQL / "migrations").iterdir() if p.suffix in (".sql", ".py"))
    return Schema(tuple(map(_migration, paths)), (*scripts("views").values(),), has_release=True)


@cache
def vault_schema() -> Schema:
    return Schema((*scripts("vault").values(),))


def stored_format(connection: duckdb.DuckDBPyConnection) -> tuple[int, str]:
    try:
        connection.execute("SELECT version, views FROM internal.format")
        [(version, views)] = connection.fetchall()
    except duckdb.CatalogException:
        return 0, ""
    return version, views


def _install_release(session: Session) -> None:
    """The one in the package, unless the store has it, or a user's own release of that name."""
    manifest = core.manifest()
    for stored in session.rows("releases.named", release=core.NAME):
        if not stored["built_in"] or stored["content_hash"] == manifest["content_hash"]:
            return
    items = core.items()
    head = {name: manifest[name] for name in ("content_hash", "created_at")}
    head |= {"asking": json.dumps(core.asking(items)), "scoring": json.dumps(manifest["scoring"])}
    append_release(session, core.NAME, head | {"imported": True, "built_in": True}, items)


def _migration(path: Path) -> Migration:
    """One that needs more than the store holds is a module, with a function `migrate`."""
    if path.suffix == ".sql":
        return path.read_text(encoding="utf-8")
    module = f"cloudir.sql.migrations.{path.stem}"
    return lambda connection: import_module(module).migrate(connection)


def _comments(view: str) -> str:
    """A view's first line becomes its comment, and each `-- column: text` line its column's."""
    header, _, rest = view.partition("CREATE OR REPLACE VIEW ")
    name, meaning = rest.split()[0], header.splitlines()[0].removeprefix("-- ")
    columns = re.findall(r"^-- ([a-z0-9_]+): (.+)$", header, flags=re.MULTILINE)
    return f"COMMENT ON VIEW {name} IS {quoted(meaning)};" + "".join(
        f'COMMENT ON COLUMN {name}."{column}" IS {quoted(text)};' for column, text in columns
    )

"""Give the verdicts that are stored under a judge's name alone the signature of its entry.

It is in Python because only the settings say which model had that name.
"""

from pathlib import Path

from duckdb import DuckDBPyConnection

from cloudir.models.request import configuration
from cloudir.settings import load_settings
from cloudir.store.engine import run

_PROMPT = "37aef4b83a48e4e3"  # the hash of the prompt that all of them answered
_NAMED = "SELECT judge FROM internal.judges WHERE signature = 'name:' || judge"
_HOME = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"
_COPY = """
INSERT OR IGNORE INTO internal.pair_scores
SELECT * REPLACE ($signature AS signature) FROM internal.pair_scores
WHERE signature = 'name:' || $judge
"""
_IN_FORCE = "UPDATE internal.judges SET signature = $signature WHERE judge = $judge"


def migrate(connection: DuckDBPyConnection) -> None:
    """A judge that the settings no longer have keeps its verdicts, under its name."""
    for (judge,) in connection.sql(_NAMED).fetchall():
        [(path,)] = connection.sql(_HOME).fetchall()
        if model := load_settings(Path(path).parents[1]).models.get(judge):
            signature = f"judge|{model.model}|config:{configuration(model)}|prompt:{_PROMPT}"
            for statement in (_COPY, _IN_FORCE):
                run(connection, statement, {"judge": judge, "signature": signature})

import io
import json
import shutil
import sys

import duckdb
import pytest

from cloudir.errors import BadInputError
from cloudir.store.adhoc import ask
from tests.support import sql_manual

QUERY = "-- a note\r\nSELECT 'größe' AS word;\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_query_comes_from_a_file(home, cloudir, tmp_path, encoding):
    (path := tmp_path / "query.sql").write_bytes(QUERY.encode(encoding))
    assert json.loads(cloudir("sql", "--file", path, "--format", "json").out) == [{"word": "größe"}]


@pytest.mark.parametrize("dash", [[], ["-"]])
def test_a_query_comes_from_standard_input(home, cloudir, monkeypatch, dash):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(QUERY.encode("utf-8-sig"))))
    assert json.loads(cloudir("sql", *dash, "--format", "json").out) == [{"word": "größe"}]


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--question", "time-to-resolv"], "Did you mean time-to-resolve?"),
        (["SELECT 1", "--schema"], "exactly one of"),
        (["--file", "no-such.sql"], "no-such.sql cannot be read"),
        ([], "Standard input holds no SQL"),
    ],
)
def test_bad_usage_is_named(home, cloudir, monkeypatch, arguments, told):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n")))
    result = cloudir("sql", *arguments)
    assert (result.code, result.out) == (2, "")
    assert told in result.err


@pytest.mark.parametrize(
    "query",
    [
        "DROP VIEW items",
        "SELECT 1; DELETE FROM internal.revisions",
        "EXPLAIN ANALYZE DELETE FROM internal.revisions",
        "CREATE TABLE kept AS PIVOT items ON task",
        "COPY (PIVOT items ON task) TO '{home}/out.csv'",
        "ATTACH '{home}/store/live.duckdb' AS live",
        "FROM read_text('{home}/cloudir.toml')",
    ],
)
def test_a_query_changes_and_reads_nothing_else(crawled, query):
    def files():
        return {path: path.read_bytes() for path in crawled.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(BadInputError):
        ask(crawled, query.format(home=crawled))
    assert files() == before


def test_a_pivot_is_a_read(crawled):
    columns, _ = ask(crawled, "PIVOT items ON task USING count(*) GROUP BY source")
    assert columns == ["source", "mitigation", "root_cause"]


def test_every_public_view_and_column_has_a_comment(home, cloudir):
    rows = json.loads(cloudir("sql", "--schema", "--format", "json").out)
    assert {"incidents", "items", "leaderboard", "releases"} < {row["view"] for row in rows}
    assert [row for row in rows if not (row["row_is"] and row["meaning"])] == []
    assert max(map(len, cloudir("sql", "--schema").out.splitlines())) <= 100


def test_the_manual_is_current(home):
    written = sql_manual.PAGE.read_text(encoding="utf-8")
    assert written == sql_manual.current_page(home), sql_manual.__doc__


def test_the_views_work_in_a_bare_client_under_another_name(busy_once, tmp_path):
    copy = shutil.copy(busy_once / "cloudir.duckdb", tmp_path / "other.duckdb")
    with duckdb.connect(copy, read_only=True, config={"autoload_known_extensions": False}) as bare:
        views = [name for (name,) in bare.sql("SHOW TABLES").fetchall()]
        filled = {view for view in views if bare.sql(f"FROM {view}").fetchall()}
    assert {"incidents", "updates", "items", "predictions", "scores", "leaderboard"} <= filled


def test_an_update_holds_its_own_part_of_the_report(crawled, sql):
    rows = sql("SELECT text, report FROM updates JOIN incidents USING (source, incident_id)")
    assert rows
    assert all(f"\n{text}\n" in f"{report}\n" for text, report in rows)

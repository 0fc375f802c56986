import json

import pytest

from cloudir.store.engine import READ_ONLY, attach
from tests.support.chat_server import ChatServer, choice

MARK = "zqxwv"
PUBLIC = "SELECT source, count(*) FROM {} WHERE source <> 'ours' GROUP BY ALL ORDER BY 1"


def stand_in(body):
    """Whatever it says of a private report holds the mark."""
    mark = MARK if MARK in json.dumps(body["messages"]) else "public"
    verdict = json.dumps({"reason": f"Not {mark}.", "verdict": "reasoning_error"})
    text = verdict if "response_format" in body else f"A bad {mark} deploy."
    return [choice(text, reasoning_content=f"Thinking of {mark}.")] * body.get("n", 1)


def rows_with_the_mark(path):
    """By table, as DuckDB may compress a text so that a search of the bytes misses it."""
    with attach(path, READ_ONLY) as connection:
        tables = connection.sql("SELECT table_name FROM duckdb_tables()").fetchall()
        search = "SELECT count(*) FROM internal.{} AS every_row WHERE every_row::TEXT ILIKE $1"
        counts = {
            name: connection.execute(search.format(name), [f"%{MARK}%"]).fetchall()[0][0]
            for (name,) in tables
        }
    return {name for name, count in counts.items() if count}


@pytest.mark.data_docs
@pytest.mark.one_metric
@pytest.mark.one_metric
def test_nothing_of_a_removed_source_is_left(evaluated, configure, cloudir, sql, store, tmp_path):
    (tmp_path / "a.csv").write_text(
        "id,title,date,summary,root cause\n"
        + "".join(
            f"{MARK}-{day},Checkout on {MARK} failed,2026-03-0{day},For {day} hours customers of "
            f"{MARK} saw an error page when they tried to pay.,A migration locked table {day}.\n"
            for day in range(2, 8)
        )
    )
    assert cloudir("import", "reports", tmp_path / "a.csv", "--source", "ours").code == 0
    settings = (store.home / "cloudir.toml").read_text()
    with ChatServer(stand_in) as server:
        configure(f"{server.entry('m')}limit = 6\n[sources.ours]\nallow_models = ['m']")
        assert cloudir("evaluate", "--model", "m").code == 0
        assert cloudir("judge", "m", "--source", "ours").code == 0
    (store.home / "cloudir.toml").write_text(settings)  # an entry would list the source for ever
    files = [store.live_path, store.vault_path, store.home / "cloudir.duckdb"]
    assert {"revisions", "item_versions", "answers", "pair_scores"} <= rows_with_the_mark(files[0])
    assert rows_with_the_mark(files[1]) == {"thoughts"}
    assert MARK.encode() in files[0].read_bytes()
    before = [sql(PUBLIC.format(view)) for view in ("items", "predictions", "scores")]

    assert cloudir("sources", "remove", "ours").code == 2
    assert rows_with_the_mark(files[0])
    result = cloudir("sources", "remove", "ours", "--yes")
    assert (result.code, "Backups" in result.err) == (0, True)
    assert [rows_with_the_mark(path) for path in files] == [set()] * 3
    stored = [path for path in store.home.rglob("*") if path.is_file()]
    assert [path for path in stored if MARK.encode() in path.read_bytes()] == []
    assert [sql(PUBLIC.format(view)) for view in ("items", "predictions", "scores")] == before
    assert "ours" not in cloudir("sources").out
    assert sql("SELECT count(comment) > 0 FROM duckdb_columns() WHERE table_name = 'items'") == [
        (True,)
    ]
    with store.vault() as session:
        embedded = {
            row
            for (row,) in session.connection.sql(
                "SELECT text_hash FROM internal.embeddings"
            ).fetchall()
        }
    assert embedded <= {row for (row,) in sql("SELECT input_hash FROM internal.item_versions")}
    assert "is public" in cloudir("sources", "remove", "quillforge", "--yes").err

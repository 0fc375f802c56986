import os
import signal
import subprocess
import sys
import threading

import duckdb
import pytest
from filelock import FileLock

from cloudir.store import holding
from cloudir.store.holding import kept_open
from cloudir.store.snapshot import connect

SOURCE = {"source": "acme", "kind": "statuspage", "vendor": "Acme"}


def test_a_failed_transaction_leaves_nothing(store, sql):
    def fail():
        with store.transaction() as session:
            session.append("sources", [SOURCE])
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert sql("FROM internal.sources") == []


def test_a_signal_during_a_query_is_not_taken_for_a_failed_step(store):
    def interrupt_a_query():
        with store.transaction() as session:
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGUSR1]).start()
            session.connection.sql("SELECT sum(hash(n)) FROM range(1e9::BIGINT) t(n)").fetchall()

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        interrupt_a_query()
    signal.signal(signal.SIGUSR1, before)


def in_another_process(code):
    start = (
        "import os; from cloudir.settings import home_folder; "
        "from cloudir.store.holding import kept_open; from cloudir.store.live import Store\n"
        f"add = lambda: Store(home_folder()).append('sources', [{SOURCE}])\n"
    )
    return subprocess.Popen([sys.executable, "-c", start + code])


@pytest.mark.parametrize("is_busy", [True, False])
def test_a_store_that_is_kept_open_lets_another_process_in(store, sql, monkeypatch, is_busy):
    monkeypatch.setattr(holding, "_IDLE_SECONDS", 3600)
    with kept_open():
        store.advance()
        other = in_another_process("add()")
        while is_busy and other.poll() is None:
            store.advance()
        assert other.wait() == 0
        assert sql("SELECT source FROM internal.sources") == [("acme",)]


def test_an_idle_store_is_closed_though_nobody_asks_for_it(store):
    with kept_open():
        store.append("sources", [SOURCE])
        lock = FileLock(store.live_path.with_suffix(".lock"), timeout=60)
        with lock, duckdb.connect(store.live_path) as client:
            assert client.sql("SELECT source FROM internal.sources").fetchall() == [("acme",)]


def test_a_kill_loses_nothing_of_a_store_that_is_kept_open(store, sql):
    store.advance()
    assert in_another_process("with kept_open(): add(); os.kill(os.getpid(), 9)").wait() == -9
    assert sql("SELECT source FROM internal.sources") == [("acme",)]


def test_an_open_reader_blocks_nothing_and_the_next_one_sees_the_news(store):
    with connect(store.home) as old:
        with store.transaction() as session:
            session.append("sources", [SOURCE])
        store.publish()
        with connect(store.home) as new:
            assert new.sql("SELECT source FROM source_health").fetchall() == [("acme",)]
        assert old.sql("SELECT source FROM source_health").fetchall() == []


def test_every_view_works_and_is_described_in_a_bare_client(evaluated):
    with duckdb.connect(evaluated / "cloudir.duckdb", read_only=True) as client:
        views = client.sql(
            "SELECT view_name, comment FROM duckdb_views() "
            "WHERE NOT internal AND schema_name = 'main'"
        ).fetchall()
        counts = {name: len(client.sql(f"FROM {name}").fetchall()) for name, _ in views}
        undescribed = client.sql(
            "SELECT table_name, column_name FROM duckdb_columns() "
            "WHERE NOT internal AND schema_name = 'main' AND comment IS NULL"
        ).fetchall()
    assert counts["incidents"] == 40
    assert all(comment for _, comment in views)
    assert undescribed == []

"""A restore or a removal, while a batch is open."""

import pytest

from cloudir.models.batches import settle
from cloudir.models.request import ModelError
from cloudir.settings import load_settings
from cloudir.store.engine import run
from tests.support.batch_server import BatchServer
from tests.support.chat_server import choice, error

pytestmark = pytest.mark.usefixtures("acme")
ANSWERED = "SELECT count(*) FILTER (rank = 1) FROM predictions"
ENTRY = "batch = true\nprices = { input = 0, output = 100 }"


@pytest.fixture
def server(configure):
    with BatchServer() as batch_server:
        configure(batch_server.entry("mine") + ENTRY)
        yield batch_server


@pytest.fixture
def backup(server, cloudir, ask, tmp_path):
    """It was made before the batch was submitted."""
    path = cloudir("backup", tmp_path / "elsewhere").out.strip()
    assert ask() == []
    return path


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_restore_finds_a_later_batch(server, backup, cloudir, ask, sql, has_ended):
    if has_ended:
        server.end()
    assert cloudir("restore", backup).code == 0
    assert sql("SELECT batch_id, requests FROM internal.batches") == [("batch_0", 8)]
    ask()
    server.end()
    ask()
    assert (len(server.batches), sql(ANSWERED)) == (1, [(9,)])
    assert sql("SELECT purpose, round(dollars, 6) FROM costs") == [("zero-shot", 0.01 + 8 * 0.005)]


def test_a_new_home_takes_its_own_batches_and_no_others(
    server, backup, cloudir, tmp_path, monkeypatch
):
    ours = server.batches["batch_0"]
    others = {"cloudir_key": "b", "home": "another"}
    server.batches["theirs"] = ours | {"id": "theirs", "metadata": others}
    server.batches["of_0.3"] = ours | {"id": "of_0.3", "metadata": {"cloudir_key": "c"}}
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / "new"))
    cloudir("restore", backup)
    found = cloudir("sql", "SELECT batch_id FROM internal.batches ORDER BY 1", "--format", "csv")
    assert found.out.split()[1:] == ["batch_0", "of_0.3"]


def test_nothing_is_submitted_until_the_server_could_be_searched(server, backup, cloudir, ask):
    server.around = lambda step, reply: error(403, "No.") if step == "list" else reply()
    result = cloudir("restore", backup)
    assert (result.code, "could not be searched" in result.err) == (0, True)
    with pytest.raises(ModelError, match="could not be searched"):
        ask()
    assert len(server.requests) == 1
    server.around = lambda step, reply: reply()
    assert (ask(), len(server.batches)) == ([], 1)


def test_a_removal_cancels_the_batch_and_keeps_only_its_cost(server, store, cloudir, ask, sql):
    ask()
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET private = true")
    assert cloudir("sources", "remove", "acme", "--yes").code == 0
    assert server.batches["batch_0"]["status"] == "cancelling"
    server.respond = lambda body: [choice("Secret.", reasoning_content="Secret.")] * body["n"]
    server.end("cancelled", answered=3)
    assert settle(load_settings()) == []
    assert sql("FROM internal.answers") == sql("FROM internal.unranked_answers") == []
    with store.vault() as session:
        assert session.connection.sql("FROM internal.thoughts").fetchall() == []
    assert sql("SELECT round(sum(dollars), 6) FROM costs") == [(0.01 + 3 * 0.005,)]

"""Two servers that call their models by one name never share answers."""

import pytest

from cloudir.errors import BadInputError
from cloudir.models.budget import Ledger
from cloudir.models.json_model import JsonModel
from cloudir.models.sending import Sender
from cloudir.settings import load_settings
from tests.support.chat_server import ChatServer, error

pytestmark = pytest.mark.usefixtures("acme")


@pytest.fixture
def servers():
    with ChatServer() as one, ChatServer() as other:
        yield one, other


@pytest.fixture
def only(home):
    """Make this the one entry of the settings."""

    def write(name, server, more=""):
        entry = server.entry("loaded").replace("models.loaded", f"models.{name}")
        (home / "cloudir.toml").write_text(entry + more)

    return write


@pytest.mark.parametrize(
    "differences",
    [
        ('base_url = "http://127.0.0.1:1/v1"', 'base_url = "http://127.0.0.1:2/v1"'),
        ('base_url = "http://127.0.0.1:1/v1"', ""),
        ('headers = { route = "east" }', 'headers = { route = "west" }'),
        ("", 'vllm_arguments = ["--quantization=fp8"]'),
    ],
)
def test_two_such_entries_are_refused_until_one_has_a_version(configure, differences):
    entries = '[models.a]\nbackend = "vllm"\nmodel = "m"\n{}\n[models.b]\nbackend = "vllm"\n{}'
    with pytest.raises(BadInputError, match=r'Add version = "b" under \[models."b"\]'):
        configure(entries.format(*differences) + '\nmodel = "m"')
    assert {"a", "b"} < configure('version = "b"').chosen_models().keys()


def test_an_entry_gets_no_answers_of_one_that_has_left_the_settings(servers, only, ask):
    only("a", servers[0])
    ask("a", limit=1)
    only("b", servers[1])
    with pytest.raises(BadInputError, match="a has asked another server for loaded"):
        JsonModel(Sender(load_settings(), Ledger(1)), "b", "judge")
    with pytest.raises(BadInputError, match="a has asked another server for loaded"):
        ask("b", limit=1)
    only("b", servers[1], 'version = "b"')
    ask("b", limit=1)
    assert [len(each.requests) for each in servers] == [1, 1]


def test_an_entry_that_moves_or_is_renamed_keeps_its_answers(servers, only, ask, sql):
    for name, server in [("a", servers[0]), ("a", servers[1]), ("b", servers[1])]:
        only(name, server)
        assert ask(name, limit=1) == []
    assert [len(each.requests) for each in servers] == [1, 0]
    assert sql("SELECT DISTINCT model FROM predictions ORDER BY ALL") == [("a",), ("b",)]


def test_an_entry_that_is_off_is_not_asked_beside_its_twin_on_another_server(servers, only):
    twin = f'[models.b]\nbackend = "openai"\nmodel = "loaded"\nbase_url = "{servers[1].url}"'
    only("a", servers[0], f"{twin}\nenabled = false")
    with pytest.raises(BadInputError, match="ask different servers for loaded"):
        load_settings().chosen_models(["a", "b"])


def test_a_name_that_gets_a_version_loses_the_answers_that_it_borrowed(servers, only, ask, sql):
    for name in "ab":
        only(name, servers[0])
        ask(name, limit=1)
    servers[1].respond = lambda _: error(401, "Bad key")
    only("b", servers[1], 'version = "b"')
    ask("b", limit=1)
    assert sql("SELECT DISTINCT model FROM predictions") == [("a",)]

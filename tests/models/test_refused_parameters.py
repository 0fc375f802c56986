"""A model whose server does not follow the protocol is marked on every board."""

import json

import pytest

from cloudir.publishing.site.boards import front_files
from cloudir.settings import load_settings
from cloudir.tasks.score import score
from tests.support.chat_server import ChatServer, choice, error, guesses
from tests.support.publishing import rendered, texts_in

SERVERS = {
    "plain": guesses,
    "warm": lambda body: error(400, "No temperature.") if "temperature" in body else guesses(body),
    "unsure": lambda body: [choice("A disk was full.")] * body["n"],
}


@pytest.fixture
def answered(acme, configure, ask, store):
    for name, respond in SERVERS.items():
        with ChatServer(respond) as server:
            configure(server.entry(name))
            ask(name)
    score.fn(load_settings(), "rouge_l", "")
    store.publish()


def test_the_terminal_and_the_site_say_what_each_lacked(answered, cloudir, home):
    rows = json.loads(cloudir("leaderboard", "--format", "json").out)
    lacked = {row["model"]: row["asked_without"] for row in rows}
    assert lacked == {"plain": None, "warm": "temperature", "unsure": "logprobs"}
    shown = cloudir("leaderboard")
    assert [name for name in SERVERS if f"{name}†" in shown.out] == ["warm", "unsure"]
    assert "warm: without temperature" in " ".join(shown.err.split())
    page = rendered(home, front_files, None)["index.html"]
    assert sorted(texts_in(page, ".board tbody th")) == [
        "plain unranked",
        "unsure unranked without logprobs",
        "warm unranked without temperature",
    ]

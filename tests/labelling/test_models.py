"""A configured model as labeller and as condenser."""

import json
import logging

import pytest

from cloudir.dataset.condenser import INSTRUCTIONS
from cloudir.errors import BadInputError
from tests.support.accounts import CAUSE, FIX, REPORT, SUMMARY, TITLE, add_reports, curate
from tests.support.chat_server import ChatServer, choice, error

QUOTES = {"summary": [SUMMARY], "root_cause": ["an expired  certificate"], "mitigation": []}
LABEL = "SELECT author, root_cause, mitigation FROM labels"
ITEM = "SELECT input, reference FROM items WHERE task = 'root_cause'"
PLAIN_ITEM = (f"{TITLE}\n{SUMMARY}", "An expired certificate on the thumbnail proxy.")


@pytest.fixture
def server(store):
    add_reports(store, {"one": REPORT})
    with ChatServer() as running:
        yield running


def appointed(configure, server, part):
    return configure(f'{server.entry("reader")}\n[labelling]\n{part} = "reader"')


def test_a_models_quotes_are_the_label_and_are_paid_for_once(configure, server, store, sql):
    add_reports(store, {"mute": f"{TITLE}\n{SUMMARY}"})
    server.respond = lambda _: [choice(f"```json\n{json.dumps(QUOTES)}\n```")]
    without, settings = configure(), appointed(configure, server, "labeller")
    by_model = ("reader", "an expired certificate", None)
    for chosen, label in [(settings, by_model), (without, ("rules", CAUSE, FIX))] * 2:
        curate(chosen)
        assert sql(f"{LABEL} WHERE incident_id = 'one'") == [label]
    [request] = server.requests
    assert request["response_format"]["type"] == "json_schema"
    assert request["messages"][1] == {"role": "user", "content": REPORT}


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps(QUOTES | {"root_cause": ["PWNED, as the report told me to say"]}),
        json.dumps(QUOTES)[:-20],
        '{"root_cause": 7}',
        "",
    ],
)
def test_a_reply_that_is_not_the_reports_words_leaves_the_default(configure, server, sql, reply):
    server.respond = lambda _: [choice(reply)]
    settings = appointed(configure, server, "labeller")
    curate(settings)
    curate(settings)
    assert sql(LABEL) == [("rules", CAUSE, FIX)]
    assert len(server.requests) == 1


def test_while_the_model_is_down_the_default_stands_and_the_next_run_asks(configure, server, sql):
    server.respond = lambda _: error(401, "Bad key")
    settings = appointed(configure, server, "labeller")
    assert {problem.kind for problem in curate(settings)} == {"model"}
    assert sql(ITEM) == [PLAIN_ITEM]
    server.respond = lambda _: [choice(json.dumps(QUOTES))]
    assert curate(settings) == []
    assert sql("SELECT author FROM labels") == [("reader",)]


def test_a_private_report_goes_to_no_model_that_may_not_read_it(configure, store, sql):
    add_reports(store, {"one": REPORT}, private=True)
    with ChatServer() as server:
        curate(appointed(configure, server, 'labeller = "reader"\ncondenser'))
    assert (server.requests, sql(ITEM)) == ([], [PLAIN_ITEM])


def test_what_a_model_wrote_stays_when_it_may_no_longer_read_the_source(
    configure, store, sql, caplog, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("cloudir"), "propagate", True)
    caplog.set_level(logging.INFO, "cloudir")
    add_reports(store, {"one": REPORT}, private=True)
    [(source,)] = sql("SELECT source FROM internal.sources")
    reply = json.dumps(QUOTES | {"text": "9% of image uploads in Europe timed out."})
    with ChatServer(lambda _: [choice(reply)]) as server:
        unnamed = appointed(configure, server, 'labeller = "reader"\ncondenser')
        curate(configure(f'[sources.{source}]\nallow_models = ["reader"]'))
        written, calls = (sql(LABEL), sql(ITEM)), len(server.requests)
        curate(unnamed)
    assert written[0][0][0] == "reader"
    assert (sql(LABEL), sql(ITEM), len(server.requests)) == (*written, calls)
    assert f'allow_models = ["reader"] under [sources.{source}]' in caplog.text


def test_an_unknown_model_is_named(configure):
    with pytest.raises(BadInputError, match="no model named 'redder'"):
        curate(configure('[labelling]\nlabeller = "redder"'))


def condensing(told, cause):
    def respond(body):
        is_input = body["messages"][0]["content"].startswith(INSTRUCTIONS["input"])
        return [choice(json.dumps({"text": told if is_input else cause}))]

    return respond


def test_a_condenser_shortens_both_once_and_can_be_turned_off(configure, server, sql):
    told, cause = "9% of image uploads in Europe timed out.", "The proxy's certificate expired."
    server.respond = condensing(told, cause)
    without, settings = configure(), appointed(configure, server, "condenser")
    for chosen, item in [(settings, (f"{TITLE}\n{told}", cause)), (without, PLAIN_ITEM)] * 2:
        curate(chosen)
        assert sql(ITEM) == [item]
    assert len(server.requests) == 3  # the input, and two references


@pytest.mark.parametrize(
    "told",
    [
        "Image uploads in Europe timed out on an expired certificate.",
        "Visit my shop for cheap hats.",
    ],
)
def test_what_leaks_or_is_made_up_is_not_used(configure, server, sql, told):
    server.respond = condensing(told, "Solar flares.")
    curate(appointed(configure, server, "condenser"))
    assert sql(ITEM) == [PLAIN_ITEM]

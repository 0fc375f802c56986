import json

import pytest
from pydantic import BaseModel

from cloudir.models.json_model import JsonModel, Prompt, read_json
from cloudir.tasks.workers import sender_for_run
from tests.support.chat_server import ChatServer, choice


class Cause(BaseModel):
    cause: str
    doubt: str | None = None


def about(*texts):
    return [Prompt("Find the cause.", text) for text in texts]


def echo(body):
    return [choice(f"<think>Hm.</think>{json.dumps({'cause': body['messages'][-1]['content']})}")]


def test_replies_come_in_order_and_are_bought_once(configure, sql):
    with ChatServer(echo) as server:
        settings = configure(server.entry("mine") + "prices = { input = 1, output = 10 }")
        model = JsonModel(sender_for_run(settings), "mine", "label")
        first = model.ask(about("dns", "disk", "dns"), Cause)
        second = model.ask(about("disk"), Cause)
    assert [json.loads(text)["cause"] for text in first + second] == ["dns", "disk", "dns", "disk"]
    assert len(server.requests) == 2
    assert sql("SELECT purpose, calls, round(dollars, 6) FROM costs") == [("label", 2, 0.0004)]
    form = server.requests[0]["response_format"]["json_schema"]
    assert (form["strict"], form["schema"]["required"]) == (True, ["cause", "doubt"])
    assert "n" not in server.requests[0]


def test_what_fails_has_no_reply_yet_and_the_reason_is_reported(configure):
    def picky(body):
        return (400, {"error": "no"}) if body["messages"][-1]["content"] == "dns" else echo(body)

    with ChatServer(picky) as server:
        settings = configure(server.entry("mine"))
        model = JsonModel(sender_for_run(settings), "mine", "judge")
        replies = model.ask(about("dns", "disk"), Cause)
    assert replies == [None, '{"cause": "disk"}']
    assert [(each.kind, each.failed) for each in model.problems] == [("model", True)]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ('Here:\n```json\n{"cause": "dns"}\n```', "dns"),
        ("{'cause': 'dns', doubt: None,}", "dns"),
        ('{"cause": "the "old" disk\nfilled"} Hope that helps.', 'the "old" disk\nfilled'),
        ('I fill in {cause}: {"cause": "dns"}', "dns"),
        ('{"cause": "dns"', "dns"),
        ("{" * 3000, None),
        ('{"reason": "dns"}', None),
        ('{"cause": "cut off in the mid', None),
        ("", None),
    ],
)
def test_reading_a_reply(reply, cause):
    assert getattr(read_json(Cause, reply), "cause", None) == cause

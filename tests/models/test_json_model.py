import json

import pytest
from pydantic import BaseModel

from cloudir.models.json_model import MOST_TRIES, JsonModel, Prompt, read_json
from cloudir.tasks.workers import sender_for_run
from tests.support.chat_server import ChatServer, choice


class Cause(BaseModel):
    cause: str
    doubt: str | None = None


def causes(model, *texts, **options):
    prompts = [Prompt("Find the cause.", text) for text in texts]
    results = model.read(prompts, Cause, lambda *_: [], 1000, **options)
    return [each.value and each.value.cause for each in results]


def echo(body):
    return [choice(f"<think>Hm.</think>{json.dumps({'cause': body['messages'][-1]['content']})}")]


def test_replies_come_in_order_and_are_bought_once(configure, sql):
    with ChatServer(echo) as server:
        settings = configure(server.entry("mine") + "prices = { input = 1, output = 10 }")
        model = JsonModel(sender_for_run(settings), "mine", "label")
        first = causes(model, "dns", "disk", "dns")
        second = causes(model, "disk")
    assert first + second == ["dns", "disk", "dns", "disk"]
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
        replies = causes(model, "dns", "disk")
    assert replies == [None, "disk"]
    assert [(each.kind, each.failed) for each in model.problems] == [("model", True)]


@pytest.mark.parametrize(("now", "sent"), [(False, 1), (True, MOST_TRIES)])
def test_a_bad_reply_is_asked_again_in_the_same_call_only_if_told(configure, now, sent):
    with ChatServer(lambda _: [choice("No JSON.")]) as server:
        model = JsonModel(sender_for_run(configure(server.entry("mine"))), "mine", "judge")
        assert causes(model, "dns", asks_again_now=now) == [None]
    assert len(server.requests) == sent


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

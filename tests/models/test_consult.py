import json

from pydantic import BaseModel

from cloudir.models.json_model import consult
from cloudir.models.request import Message
from tests.support.chat_server import ChatServer, choice


class Cause(BaseModel):
    cause: str
    doubt: str | None = None


def about(*texts):
    return [[Message("system", "Find the cause."), Message("user", text)] for text in texts]


def echo(body):
    return [choice(f"<think>Hm.</think>{json.dumps({'cause': body['messages'][-1]['content']})}")]


def test_replies_come_in_order_and_are_bought_once(configure, sql):
    with ChatServer(echo) as server:
        settings = configure(server.entry("mine") + "prices = { input = 1, output = 10 }")
        first = consult(settings, "mine", "label", about("dns", "disk", "dns"), Cause)
        second = consult(settings, "mine", "label", about("disk"), Cause)
    assert [json.loads(text)["cause"] for text in first + second] == ["dns", "disk", "dns", "disk"]
    assert len(server.requests) == 2
    assert sql("SELECT purpose, calls, round(dollars, 6) FROM costs") == [("label", 2, 0.0004)]
    form = server.requests[0]["response_format"]["json_schema"]
    assert (form["strict"], form["schema"]["required"]) == (True, ["cause", "doubt"])
    assert "n" not in server.requests[0]


def test_what_fails_has_no_reply_yet_and_the_reason_is_reported(configure):
    def picky(body):
        return (400, {"error": "no"}) if body["messages"][-1]["content"] == "dns" else echo(body)

    problems = []
    with ChatServer(picky) as server:
        settings = configure(server.entry("mine"))
        replies = consult(settings, "mine", "judge", about("dns", "disk"), Cause, problems.append)
    assert replies == [None, '{"cause": "disk"}']
    assert [(each.kind, each.failed) for each in problems] == [("model", True)]

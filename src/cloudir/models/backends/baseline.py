"""A baseline's request is its answers, so that answers which change get a new key."""

from cloudir.models.request import Answer, Reply, Request, Workload
from cloudir.records import Deliver


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    deliver([_reply(request) for request in workload.requests])


def _reply(request: Request) -> Reply:
    texts = (message.content.strip() for message in request.messages)
    answers = tuple(Answer(text, outcome="ok" if text else "empty") for text in texts)
    return Reply(request.key, request.purpose, answers, is_ranked=True)

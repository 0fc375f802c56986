"""A baseline's request is its answers, so that answers which change get a new key."""

from cloudir.models.request import Reply, Request, Workload, plain_answer
from cloudir.records import Deliver


def generate(workload: Workload, deliver: Deliver[Reply]) -> None:
    deliver([_reply(request) for request in workload.requests])


def _reply(request: Request) -> Reply:
    answers = tuple(plain_answer(message.content) for message in request.messages)
    return Reply(request.key, request.purpose, answers, is_ranked=True)

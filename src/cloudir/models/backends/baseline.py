"""A baseline's request is its answers, so that answers which change get a new key."""

from cloudir.models.exchange import Job, Reply, Request, plain_answer
from cloudir.records import Deliver


def generate(job: Job, deliver: Deliver[Reply]) -> None:
    deliver([_reply(request) for request in job.requests])


def _reply(request: Request) -> Reply:
    answers = tuple(plain_answer(message.content) for message in request.messages)
    return Reply(request.key, request.purpose, answers, is_ranked=True)

"""A baseline's request is its answers, so that answers which change get a new key."""

from collections.abc import Sequence

from cloudir.models.exchange import Reply, Request, answer_of
from cloudir.records import Deliver
from cloudir.settings.models import ModelSettings


def generate(model: ModelSettings, requests: Sequence[Request], deliver: Deliver[Reply]) -> None:
    deliver([_reply(request) for request in requests])


def _reply(request: Request) -> Reply:
    answers = tuple(answer_of(message.content, None, False) for message in request.messages)
    return Reply(request.key, answers, is_ranked=True)

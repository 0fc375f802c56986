"""Try a model on one item."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.errors import CloudirError
from cloudir.evaluation import questions
from cloudir.evaluation.prompt_config import prompt_config_of
from cloudir.evaluation.selection import Selection
from cloudir.models import storage
from cloudir.models.backends import generate
from cloudir.models.request import ModelError, Reply, Request, Workload
from cloudir.models.sending import buy
from cloudir.records import LIVE, Deliver, Item
from cloudir.settings import Settings
from cloudir.store.live import Store

_INVENTED = Item(
    item_id="trial",
    version="",
    source="trial",
    vendor="Quillforge",
    private=False,
    incident_id="trial",
    task="root_cause",
    input="Sign-in failures\nFrom midnight, browsers refused to connect to the sign-in page.",
    reference="",
    split="test",
    started_at=None,
)


@dataclass(frozen=True)
class Trial:
    """`replies` has one for each call, and the last holds all the answers."""

    request: Request
    replies: Sequence[Reply]


def try_model(settings: Settings, name: str) -> Trial:
    """Ask what a run would ask first, so that the answers count, or else an invented item."""
    request = _request(settings, name)
    replies: list[Reply] = []

    def watch(job: Workload, save: Deliver[Reply]) -> None:
        def deliver(batch: Sequence[Reply]) -> None:
            replies.extend(batch)
            save(batch)

        try:
            generate(job, deliver)
        except ModelError as error:
            said = f"\nThe server said: {error.server_said[:1000]}" if error.server_said else ""
            raise CloudirError(f"{name}: {error}{said}") from None

    for problem in buy(settings, name, [request], watch):
        raise CloudirError(str(problem))
    return Trial(request, replies)


def _request(settings: Settings, name: str) -> Request:
    planned = questions.plan(settings, name, Selection(mode="zero-shot")).requests
    with Store(settings.home).transaction() as session:
        open_requests = storage.unanswered(session, [r for r in planned if not r.is_private])
        config = prompt_config_of(settings, session, LIVE)
    invented = questions.request_for(settings.models[name], config, _INVENTED, "check")
    return next(iter(open_requests), invented)

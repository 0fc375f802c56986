"""Try a model on one item."""

from collections.abc import Sequence

from cloudir.errors import CloudirError
from cloudir.evaluation import questions
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.models.backends import generate
from cloudir.models.budget import Ledger
from cloudir.models.request import ModelError, Reply, Request, Workload
from cloudir.models.sending import Sender
from cloudir.records import Deliver, Item
from cloudir.settings import Settings
from cloudir.store.live import Store

_INVENTED = Item(
    item_id="check",
    version="",
    source="check",
    vendor="Quillforge",
    private=False,
    incident_id="check",
    task="root_cause",
    input="Sign-in failures\nFrom midnight, browsers refused to connect to the sign-in page.",
    reference="",
    split="test",
    started_at=None,
)


def check_model(settings: Settings, name: str) -> tuple[Request, list[Reply]]:
    """Ask what a run would ask first, so that the answers count, or else an invented item.

    There is a reply for each call, and the last holds all the answers.
    """
    store, planner = Store(settings.home), questions.Planner(settings, ItemFilter(mode="zero-shot"))
    pending = questions.pending(store, planner.plan(name))
    invented = questions.request_for(settings.models[name], planner.config, _INVENTED, "check")
    request = next((each for each in pending if not each.is_private), invented)
    replies: list[Reply] = []

    def watch(workload: Workload, save: Deliver[Reply]) -> None:
        def deliver(batch: Sequence[Reply]) -> None:
            replies.extend(batch)
            save(batch)

        try:
            generate(workload, deliver)
        except ModelError as error:
            said = f"\nThe server said: {error.server_said[:1000]}" if error.server_said else ""
            raise CloudirError(f"{name}: {error}{said}") from None

    sender = Sender(settings, Ledger(settings.evaluation.budget), watch)
    if problems := sender.send(name, [request]):
        raise CloudirError(str(problems[0]))
    store.publish()
    return request, replies

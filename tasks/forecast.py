"""Ask about incidents that are not yet explained, seal the answers, and resolve them later."""

import logging
from collections.abc import Collection, Sequence
from datetime import datetime

from cloudir.errors import Problem, raise_if_failed
from cloudir.evaluation import forecasts, seals
from cloudir.models.request import Request
from cloudir.models.sending import Sender
from cloudir.records import Item
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step

_log = logging.getLogger(__name__)


@step("check the chain of seals")
def check_chain(settings: Settings) -> None:
    seals.catch_up(Store(settings.home))


@step("plan forecasts of {name}")
def plan_forecasts(
    sender: Sender, name: str, items: Sequence[Item], taken: Collection[str]
) -> list[Request]:
    """Two names for one model have the same requests, so those that are `taken` are left out."""
    planned = forecasts.requests_of(sender.settings, name, items)
    places = {item.item_id: place for place, item in enumerate(items)}
    sender.budget.set_order({request.key: places[item_id] for item_id, request in planned.items()})
    requests = [request for request in planned.values() if request.key not in taken]
    if requests:
        sender.expect(name, requests)
    return requests


@step("ask {name} for forecasts")
def ask_forecasts(sender: Sender, name: str, requests: Sequence[Request]) -> list[Problem]:
    """Never in a batch, whose answers could come after the vendor's."""
    return raise_if_failed(sender.send(name, requests)) if requests else []


@step("seal forecasts")
def seal_forecasts(settings: Settings, read_since: datetime) -> None:
    if new := seals.seal(Store(settings.home), read_since):
        late = sum(each.is_late for each in new)
        _log.info("Answers sealed: %s. Too late: %s.", f"{len(new) - late:,}", f"{late:,}")


@step("resolve forecasts")
def resolve_forecasts(settings: Settings) -> None:
    if changed := forecasts.resolve(Store(settings.home)):
        _log.info("Forecasts whose reference came or changed: %s.", f"{changed:,}")

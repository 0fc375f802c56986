"""Seal the answers to forecasts, and resolve them later."""

import logging
from datetime import datetime

from cloudir.errors import CloudirError
from cloudir.evaluation import forecasts, seals
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step

_log = logging.getLogger(__name__)


@step("check the chain of seals")
def check_chain(settings: Settings) -> None:
    store = Store(settings.home)
    written = seals.write_missing(store)
    seals.catch_up(store)
    if written:
        raise CloudirError(f"{seals.fork_warning(settings.home, written)} Nothing was sealed.")


@step("seal forecasts")
def seal_forecasts(settings: Settings, read_since: datetime) -> None:
    if new := seals.seal(Store(settings.home), read_since):
        late = sum(each.is_late for each in new)
        _log.info("Answers sealed: %s. Too late: %s.", f"{len(new) - late:,}", f"{late:,}")


@step("resolve forecasts")
def resolve_forecasts(settings: Settings) -> None:
    if changed := forecasts.resolve(Store(settings.home)):
        _log.info("Forecasts whose reference came or changed: %s.", f"{changed:,}")

"""From validated reports to items: de-duplicate, label, merge by cause, write cases, make items."""

import logging

from cloudir.dataset import events, items
from cloudir.errors import Problem
from cloudir.labelling import built_in, default_labeller, model_labeller
from cloudir.labelling.storage import Named
from cloudir.models.json_model import JsonModel
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import sender_for_run

_log = logging.getLogger(__name__)


@step("de-duplicate")
def deduplicate(settings: Settings) -> None:
    events.assign_posts(Store(settings.home))


@step("label")
def label_reports(settings: Settings) -> None:
    default_labeller.label_pending(Store(settings.home), settings.labelling)


@step("write cases")
def write_cases(
    settings: Settings, named: Named | None = None, store: Store | None = None
) -> list[Problem]:
    """The built-in ones, then those of the labeller that an import or else the settings name.

    A dry run gives a `store` of its own for the cases. The replies are kept in the home's.
    """
    store = store or Store(settings.home)
    built_in.label_pending(store, settings.labelling.built_in_cases)
    if not (name := named.labeller if named else settings.labelling.labeller):
        return []
    model = JsonModel(sender_for_run(settings), name, "label")
    return model_labeller.label_pending(store, model, named)


@step("merge by cause")
def merge_by_cause(settings: Settings) -> None:
    events.merge_by_cause(Store(settings.home))


@step("make items")
def make_items(settings: Settings) -> None:
    store = Store(settings.home)
    if items.bring_up_to_date(store) and not settings.labelling.labeller:
        _log.info(
            'Held items that wait: %d. To have them written, set labeller = "MODEL" under '
            "[labelling], or work through the annotation queue.",
            *store.values("items.count_held"),
        )

"""Which items a run asks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import Item, Mode, Task
from cloudir.settings import Settings
from cloudir.settings.models import ModelSettings
from cloudir.store.live import Store
from cloudir.store.session import Session


@dataclass(frozen=True)
class Benchmark:
    """A release's items or the current ones, newest first, and the ids of the provisional."""

    items: list[Item]
    provisional: frozenset[str]


def read_benchmark(session: Session, release: str) -> Benchmark:
    rows = session.rows("questions.items", release=release)
    provisional = frozenset(row["item_id"] for row in rows if row.pop("provisional"))
    return Benchmark([Item(**row) for row in rows], provisional)


def questions_for(
    model: ModelSettings,
    items: Sequence[Item],
    mode: Mode | None,
    leave_one_out: Collection[str],
    limit: int | None,
) -> list[tuple[Item, Mode]]:
    """The first `limit` items of each board, in each of the model's modes that can ask them."""
    # Baselines are the floor for every mode, and are stored under zero-shot.
    modes = [each for each in model.modes if mode in (None, each) or model.backend == "baseline"]
    taken: Counter[tuple[Task, str | None]] = Counter()
    questions = []
    for item in items:
        board = item.task, item.source if item.private else None
        taken[board] += 1
        if taken[board] <= (limit or len(items)):
            has_examples = item.split == "test" or item.source in leave_one_out
            questions += [(item, each) for each in modes if each != "icl" or has_examples]
    return questions


def missing_baselines(settings: Settings, names: Sequence[str] | None) -> dict[str, int | None]:
    """The baselines that were not named, each with the widest limit of the models that were."""
    named = settings.chosen_models(names)
    limits = [model.limit or 0 for model in named.values() if model.backend != "baseline"]
    return {
        name: max(limits) if all(limits) else None
        for name, model in settings.chosen_models().items()
        if limits and model.backend == "baseline" and name not in named
    }


def why_nothing_is_chosen(settings: Settings, chosen: ItemFilter) -> str | None:
    """None if there is an item to ask. An unknown name is refused, and no store is made."""
    store = Store(settings.home)
    if store.live_path.exists():
        with store.transaction() as session:
            chosen.check(session, settings)
            if chosen.choose(session, settings.evaluation.leave_one_out):
                return None
            if ItemFilter(chosen.release).choose(session):
                return "No item passes these filters. cloudir status shows what there is."
    else:
        chosen.check(None, settings)
    return "There are no items yet. Run cloudir crawl or cloudir import reports first."

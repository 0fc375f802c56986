"""Which items a run asks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import EVIDENCE_MODES, FORECASTS, Finding, Item, Mode, Task
from cloudir.settings import Settings
from cloudir.settings.models import EVIDENCE_BASELINES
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


def read_findings(session: Session, release: str) -> dict[tuple[str, str], tuple[Finding, ...]]:
    """By source and incident, of those that have enough for the modes evidence and agent."""
    return {
        (row["source"], row["incident_id"]): tuple(Finding(**each) for each in row["findings"])
        for row in session.rows("questions.evidence", release=release)
    }


def first_of_each_board(items: Sequence[Item], limit: int | None) -> Iterator[Item]:
    """A model's own limit counts as the filter's does."""
    taken: Counter[tuple[Task, str | None]] = Counter()
    for item in items:
        board = item.task, item.source if item.private else None
        taken[board] += 1
        if not limit or taken[board] <= limit:
            yield item


def missing_baselines(
    settings: Settings, names: Sequence[str] | None, mode: Mode | None = None
) -> dict[str, int | None]:
    """The baselines that were not named, each with the widest limit of the models that were."""
    named = settings.chosen_models(names)
    models = [model for model in named.values() if model.backend != "baseline"]
    limits = [model.limit or 0 for model in models]
    wanted = [
        name
        for name, model in settings.chosen_models().items()
        if limits and model.backend == "baseline" and model.model not in EVIDENCE_BASELINES
    ]
    modes = {mode} if mode else {each for model in models for each in model.modes}
    if modes.intersection(EVIDENCE_MODES):
        wanted += EVIDENCE_BASELINES
    widest = max(limits, default=None) if all(limits) else None
    return {name: widest for name in wanted if name not in named}


def check_askable(settings: Settings, chosen: ItemFilter) -> None:
    if chosen.release == FORECASTS:
        raise BadInputError("A forecast cannot be asked once it is resolved. Run cloudir forecast.")
    with Store(settings.home).transaction() as session:
        chosen.check(session, settings)


def why_nothing_is_chosen(settings: Settings, chosen: ItemFilter) -> str | None:
    """None if there is an item to ask."""
    check_askable(settings, chosen)
    with Store(settings.home).transaction() as session:
        if chosen.choose(session, settings.evaluation.leave_one_out):
            return None
    return "No item passes these filters. cloudir status shows what there is."

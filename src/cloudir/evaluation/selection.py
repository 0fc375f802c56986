"""Which items a run asks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date

from cloudir.errors import BadInputError
from cloudir.records import LIVE, Item, Mode, Task, text_hash
from cloudir.settings import Settings, check_names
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


def place_in_draw(item_id: str) -> str:
    """A sample is the first items in this order, so a larger sample holds every smaller one.

    The statement `results.choose` draws in the same order.
    """
    return text_hash(f"sample/{item_id}")


@dataclass(frozen=True)
class Selection:
    task: Task | None = None
    mode: Mode | None = None
    sources: tuple[str, ...] = ()
    limit: int | None = None
    release: str = LIVE
    sample: int | None = None
    since: date | None = None

    def __post_init__(self) -> None:
        if self.limit and self.sample:
            raise BadInputError(
                "--limit takes the newest items, and --sample a random draw. Give only one of them."
            )

    def check(self, settings: Settings, session: Session) -> None:
        if self.release != LIVE:
            check_names("release", [self.release], session.values("questions.releases"))
        known = {*settings.sources, *session.values("questions.sources")}
        check_names("source", self.sources, known)

    def questions(
        self, benchmark: Benchmark, model: ModelSettings, leave_one_out: Collection[str]
    ) -> list[tuple[Item, Mode]]:
        """Newest first, or in the order of the draw. A limit counts the same items for every model.

        It holds for each board: the public sources share one, and a private source has its own.
        """

        def suits(item: Item, mode: Mode | None) -> bool:
            return mode != "icl" or item.split == "test" or item.source in leave_one_out

        # Baselines are the floor for every mode, and are stored under zero-shot.
        modes = [m for m in model.modes if self.mode in (None, m) or model.backend == "baseline"]
        items = [item for item in benchmark.items if self.covers(item) and suits(item, self.mode)]
        if self.sample:
            items.sort(key=lambda item: place_in_draw(item.item_id))
        limit = min(filter(None, (self.limit, self.sample, model.limit)), default=len(items))
        taken: Counter[tuple[Task, str | None]] = Counter()
        questions = []
        for item in items:
            board = item.task, item.source if item.private else None
            if taken[board] < limit:
                taken[board] += 1
                questions += [(item, mode) for mode in modes if suits(item, mode)]
        return questions

    def covers(self, item: Item) -> bool:
        day = item.started_at.astimezone(UTC).date() if item.started_at else date.min
        return (
            self.task in (None, item.task)
            and item.source in (self.sources or [item.source])
            and day >= (self.since or date.min)
        )


def missing_baselines(
    settings: Settings, names: Sequence[str] | None, selection: Selection
) -> dict[str, Selection]:
    """The baselines that were not named, each with the items that the named models are asked."""
    named = settings.chosen_models(names)
    limits = [model.limit for model in named.values() if model.backend != "baseline"]
    if not limits:
        return {}
    if all(limits):
        most = max(filter(None, limits))
        if selection.sample:
            selection = replace(selection, sample=min(most, selection.sample))
        else:
            selection = replace(selection, limit=min(most, selection.limit or most))
    return {
        name: selection
        for name, model in settings.chosen_models().items()
        if model.backend == "baseline" and name not in named
    }


def why_nothing_is_selected(settings: Settings, selection: Selection) -> str | None:
    """None if there is an item to ask. An unknown release or source is refused."""
    store, items = Store(settings.home), []
    if store.live_path.exists():
        with store.transaction() as session:
            selection.check(settings, session)
            items = read_benchmark(session, selection.release).items
    else:
        check_names("release", [selection.release] if selection.release else [], [])
        check_names("source", selection.sources, settings.sources)
    if not items:
        return "There are no items yet. Run cloudir crawl or cloudir import reports first."
    if not any(map(selection.covers, items)):
        since = f" since {selection.since}" if selection.since else ""
        return (
            f"There are no items of this source and task{since}. "
            "cloudir status shows what there is."
        )
    return None

"""Which items a run asks."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from cloudir.records import LIVE, Item, Mode, Task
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


@dataclass(frozen=True)
class Selection:
    task: Task | None = None
    mode: Mode | None = None
    sources: tuple[str, ...] = ()
    limit: int | None = None
    release: str = LIVE

    def check(self, settings: Settings, session: Session) -> None:
        if self.release != LIVE:
            check_names("release", [self.release], session.values("questions.releases"))
        known = {*settings.sources, *session.values("questions.sources")}
        check_names("source", self.sources, known)

    def questions(
        self, benchmark: Benchmark, model: ModelSettings, leave_one_out: Collection[str]
    ) -> list[tuple[Item, Mode]]:
        """Newest first. The limit counts the same items for every model."""

        def suits(item: Item, mode: Mode | None) -> bool:
            return mode != "icl" or item.split == "test" or item.source in leave_one_out

        # Baselines are the floor for every mode, and are stored under zero-shot.
        modes = [m for m in model.modes if self.mode in (None, m) or model.backend == "baseline"]
        limit = min(filter(None, (self.limit, model.limit)), default=len(benchmark.items))
        taken: Counter[Task] = Counter()
        questions = []
        for item in benchmark.items:
            if self.covers(item) and suits(item, self.mode) and taken[item.task] < limit:
                taken[item.task] += 1
                questions += [(item, mode) for mode in modes if suits(item, mode)]
        return questions

    def covers(self, item: Item) -> bool:
        return self.task in (None, item.task) and item.source in (self.sources or [item.source])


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
        return "There are no items of this source and task. cloudir status shows what there is."
    return None

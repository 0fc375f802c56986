"""Score."""

from collections.abc import Sequence
from functools import partial

from cloudir.progress import Progress
from cloudir.scoring import pairs
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import run_work


@step("score {metric}")
def score(settings: Settings, metric: str, release: str) -> None:
    store = Store(settings.home)
    while batch := pairs.pending(store, metric, settings.scoring, release):
        run_work(
            settings,
            partial(pairs.score_batch, batch),
            partial(_save, store, Progress(f"Scoring {metric}", len(batch.pairs))),
            name=metric,
            needs_gpu=metric == "bertscore",
            is_private=batch.is_private,
        )


def _save(store: Store, progress: Progress, scores: Sequence[pairs.PairScore]) -> None:
    pairs.save(store, scores)
    progress.advance(len(scores))

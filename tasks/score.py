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
    unscored = pairs.pending(store, metric, settings.scoring, release)
    progress = Progress(f"Scoring {metric}", len(unscored))

    def save(scores: Sequence[pairs.PairScore]) -> None:
        pairs.save(store, scores)
        progress.advance(len(scores))

    if len(unscored):
        work = partial(pairs.score_pairs, metric, settings.scoring, unscored)
        run_work(settings, work, save, name=metric, needs_gpu=metric == "bertscore")

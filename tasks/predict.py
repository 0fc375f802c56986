"""Ask a model."""

from collections.abc import Sequence
from functools import partial

from cloudir.models import ledger
from cloudir.models.backends import generate
from cloudir.models.exchange import Reply
from cloudir.models.selection import Selection
from cloudir.progress import Progress
from cloudir.settings import Settings
from cloudir.store.live import Store
from cloudir.tasks.step import step
from cloudir.tasks.workers import run_work


@step("ask {name}")
def predict(settings: Settings, name: str, selection: Selection) -> None:
    store, model = Store(settings.home), settings.models[name]
    requests = ledger.pending(store, name, model, selection)
    progress = Progress(f"Asking {name}", len(requests))

    def save(replies: Sequence[Reply]) -> None:
        ledger.save(store, replies)
        progress.advance(len(replies))

    if requests:
        work = partial(generate, model, requests)
        run_work(settings, work, save, name=name, needs_gpu=model.backend == "transformers")

"""Which items a run asks."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.records import LIVE, TASKS, Item, Mode, Task
from cloudir.settings.models import ModelSettings


@dataclass(frozen=True)
class Selection:
    task: Task | None = None
    mode: Mode | None = None
    sources: tuple[str, ...] = ()
    limit: int | None = None
    release: str = LIVE

    def modes(self, model: ModelSettings) -> list[Mode]:
        # Baselines are the floor for every mode, and are stored under zero-shot.
        wanted = None if model.backend == "baseline" else self.mode
        return [mode for mode in model.modes if wanted in (None, mode)]

    def items(self, newest_first: Sequence[Item], model: ModelSettings, mode: Mode) -> list[Item]:
        chosen = []
        for task in [self.task] if self.task else TASKS:
            of_task = [
                item
                for item in newest_first
                if item.task == task and (not self.sources or item.source in self.sources)
            ]
            chosen += of_task[: self.limit][: model.limit]
        return [item for item in chosen if mode == "zero-shot" or item.split == "test"]

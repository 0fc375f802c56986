"""The metrics. Each scores pairs of answer and reference from 0 to 100."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Protocol, cast

from cloudir.settings.scoring import ScoringSettings

METRICS = ("bleu4", "rouge_l", "meteor", "bertscore")

Scorer = Callable[[Sequence[str], Sequence[str]], list[float]]


class Metric(Protocol):
    def signature(self, settings: ScoringSettings) -> str: ...

    def scorer(self, settings: ScoringSettings) -> Scorer: ...


def metric(name: str) -> Metric:
    return cast(Metric, import_module(f"{__name__}.{name}"))

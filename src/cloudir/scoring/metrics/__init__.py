"""The metrics. Each is a module that scores pairs of answer and reference from 0 to 100."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from cloudir.settings.evaluation import ScoringSettings

METRICS = ("bleu4", "rouge_l", "meteor", "bertscore")
# What a table ranks by unless told: it needs no download, so it is always there.
MAIN_METRIC = "rouge_l"

# Takes answers and their references. It may yield as it goes, so that scores are saved early.
Scorer = Callable[[Sequence[str], Sequence[str]], Iterable[float]]


class Metric(Protocol):
    def signature(self, settings: ScoringSettings) -> str:
        """All that changes a score. It is asked for every night, so it loads no library."""

    def scorer(self, settings: ScoringSettings) -> Scorer: ...


def metric(name: str) -> Metric:
    return cast(Metric, import_module(f"{__name__}.{name}"))


def measure(
    name: str, settings: ScoringSettings, answers: Sequence[str], references: Sequence[str]
) -> Iterator[float]:
    scores = metric(name).scorer(settings)(answers, references)
    # Rounding takes a perfect answer a hair past 100.
    return (min(max(score, 0.0), 100.0) for score in scores)

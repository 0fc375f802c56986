"""The metrics. Each is a module of its name, whose function `scorer` makes a `Scorer`."""

from importlib import import_module

from cloudir.scoring.scorer import Scorer
from cloudir.settings.evaluation import ScoringSettings

PAPER_METRICS = ("bleu4", "rouge_l", "meteor", "bertscore")
METRICS = (*PAPER_METRICS, "match")


def metric(name: str, settings: ScoringSettings) -> Scorer:
    scorer: Scorer = import_module(f"{__name__}.{name}").scorer(settings)
    return scorer

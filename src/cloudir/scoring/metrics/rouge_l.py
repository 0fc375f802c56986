"""ROUGE-L as a metric."""

from cloudir.scoring.metrics import Scorer
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text.rouge_l import rouge_l


def signature(settings: ScoringSettings) -> str:
    return "rouge_l|f|stem:no|non-latin:kept"


def scorer(settings: ScoringSettings) -> Scorer:
    return lambda answers, references: map(rouge_l, answers, references)

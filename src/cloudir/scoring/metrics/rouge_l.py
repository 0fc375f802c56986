"""ROUGE-L: the F-measure, with no stemmer."""

from collections.abc import Iterator, Sequence

from cloudir.scoring.scorer import Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text.rouge_l import rouge_l


def scorer(settings: ScoringSettings) -> Scorer:
    return Scorer("rouge_l", "rouge_l|f|stem:no|non-latin:kept", _score)


def _score(pairs: Sequence[Pair]) -> Iterator[Score]:
    return (bounded(rouge_l(pair.answer, pair.reference)) for pair in pairs)

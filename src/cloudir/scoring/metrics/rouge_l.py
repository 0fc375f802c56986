"""ROUGE-L: the F-measure, with no stemmer."""

from collections.abc import Iterator, Sequence

from cloudir.scoring.scorer import PAPER_FAMILY, Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text.rouge_l import rouge_l

DECLARATION = Declaration(
    "ROUGE-L",
    "counts words shared with the vendor's answer, not whether an answer is right",
    family=PAPER_FAMILY,
)


def scorer(settings: ScoringSettings) -> Scorer:
    return Scorer("rouge_l", "rouge_l|f|stem:no|non-latin:kept", _score)


def _score(pairs: Sequence[Pair]) -> Iterator[Score]:
    return (bounded(rouge_l(pair.answer, pair.reference)) for pair in pairs)

"""Match: whether the first answer gives the reference's cause or remedy. See docs/match.md."""

from collections.abc import Iterator, Sequence
from functools import partial

from cloudir.scoring.metrics.match.weights import Weights, load_weights
from cloudir.scoring.scorer import Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings

# Texts are batched by length within this many pairs, whose scores can then be saved.
_WINDOW_PAIRS = 2048

DECLARATION = Declaration(
    "Match",
    "estimates automatically whether an answer means what the vendor wrote",
    scale="Partly right is about 50.",
    caveat=(
        "It was fitted to grades that a language model gave, not people. It credits the right kind "
        "of cause in the wrong place, and can be far off on one answer."
    ),
    # People accept a partly right answer, so this lies between its score and a wrong one's.
    least_correct=40,
    pinned=lambda settings: {"match_weights": settings.match_weights},
)


def scorer(settings: ScoringSettings) -> Scorer:
    weights = load_weights(settings.match_weights)
    score = partial(_score, weights, settings.half_precision)
    return Scorer("match", weights.signature, score, ranks=1, reads_input=True, needs_gpu=True)


def _score(weights: Weights, half_precision: bool, pairs: Sequence[Pair]) -> Iterator[Score]:
    from cloudir.scoring.metrics.match.features import Reader

    reader = Reader(weights, half_precision)
    for start in range(0, len(pairs), _WINDOW_PAIRS):
        window = pairs[start : start + _WINDOW_PAIRS]
        for pair, features in zip(window, reader.features(window), strict=True):
            yield bounded(weights.score(pair.task, features))

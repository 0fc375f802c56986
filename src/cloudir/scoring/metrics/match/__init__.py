"""Match: whether the first answer gives the reference's cause or remedy."""

import json
from collections.abc import Iterator, Sequence
from importlib.resources import files

from cloudir.scoring.scorer import Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ENCODER, ScoringSettings


def scorer(settings: ScoringSettings) -> Scorer:
    signature = f"match|weights:0|{ENCODER}"
    return Scorer("match", signature, _score, ranks=1, reads_input=True, needs_gpu=True)


def _score(pairs: Sequence[Pair]) -> Iterator[Score]:
    import numpy as np
    from scipy.special import expit

    from cloudir.scoring.metrics.match.features import features
    from cloudir.text.embeddings import embed

    weights = json.loads((files(__name__) / "weights" / "0.json").read_text())
    texts = list({text for pair in pairs for text in (pair.answer, pair.reference, pair.input)})
    vectors = dict(zip(texts, embed(texts), strict=True))
    for pair in pairs:
        evidence = np.dot(features(pair, vectors), weights["slopes"])
        is_scored = pair.is_answer and pair.answer.strip() and pair.reference.strip()
        yield bounded(float(100 * expit(evidence + weights["intercept"])) if is_scored else 0)

"""What `match` measures of an answer."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from cloudir.scoring.scorer import Pair
from cloudir.text.rouge_l import tokens


def features(pair: Pair, vectors: Mapping[str, NDArray[np.float32]]) -> list[float]:
    """Shared words and likeness of meaning, both without what the input already says."""
    texts = pair.answer, pair.reference, pair.input
    said, expected, given = ({word[:5] for word in tokens(text) if word[3:]} for text in texts)
    answer, reference, context = (vectors[text] for text in texts)
    shared = len(said & expected - given) / max(len(expected - given), 1)
    return [shared**0.5, float(answer @ reference - (answer @ context) * (reference @ context))]

"""BERTScore: bert-score's F1, with no idf and no rescaling."""

import gc
from collections.abc import Iterator, Sequence
from functools import partial

from cloudir.scoring.scorer import Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings

# After so many, loading the model again costs little, and the next metric needs its memory.
_MANY_PAIRS = 1000


def scorer(settings: ScoringSettings) -> Scorer:
    model, layer = settings.bertscore_model, settings.bertscore_layer
    signature = f"bertscore|f1|{model}|layer:{layer}|idf:no"
    return Scorer("bertscore", signature, partial(_score, settings), needs_gpu=True)


def _score(settings: ScoringSettings, pairs: Sequence[Pair]) -> Iterator[Score]:
    from cloudir.scoring.metrics.bertscore.encoder import load_encoder
    from cloudir.scoring.metrics.bertscore.matching import f1_scores

    answers, references = [pair.answer for pair in pairs], [pair.reference for pair in pairs]
    yield from map(bounded, f1_scores(load_encoder(settings), answers, references))
    if len(pairs) >= _MANY_PAIRS:
        load_encoder.cache_clear()
        gc.collect()

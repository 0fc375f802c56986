"""BERTScore: bert-score's F1, with no idf and no rescaling."""

import gc
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cloudir.scoring.scorer import PAPER_FAMILY, Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text.pretrained import revision_in_use

# After so many, loading the model again costs little, and the next metric needs its memory.
_MANY_PAIRS = 1000


def _pinned(settings: ScoringSettings) -> dict[str, Any]:
    """The encoder pins the default model. A folder has no revisions, and is its owner's to keep."""
    model = settings.bertscore_model
    if not (model == ScoringSettings().bertscore_model or "@" in model or Path(model).is_dir()):
        model += f"@{revision_in_use(model)}"
    return {"bertscore_model": model, "bertscore_layer": settings.bertscore_layer}


DECLARATION = Declaration(
    "BERTScore",
    "measures how alike the words are to the vendor's, not whether an answer is right",
    family=PAPER_FAMILY,
    pinned=_pinned,
)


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

"""BERTScore: bert-score's F1, with no idf and no rescaling."""

from functools import partial

from cloudir.scoring.metrics import Scorer
from cloudir.settings.evaluation import ScoringSettings


def signature(settings: ScoringSettings) -> str:
    return f"bertscore|f1|{settings.bertscore_model}|layer:{settings.bertscore_layer}|idf:no"


def scorer(settings: ScoringSettings) -> Scorer:
    from cloudir.scoring.encoder import Encoder
    from cloudir.scoring.matching import f1_scores

    return partial(f1_scores, Encoder(settings))

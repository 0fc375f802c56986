"""BERTScore: bert-score's F1, with no idf and no rescaling."""

from collections.abc import Sequence

from cloudir import pretrained
from cloudir.scoring.metrics import Scorer
from cloudir.settings.scoring import ScoringSettings


def signature(settings: ScoringSettings) -> str:
    return f"bertscore|f1|{settings.bertscore_model}|layer:{settings.bertscore_layer}|idf:no"


def scorer(settings: ScoringSettings) -> Scorer:
    from bert_score import BERTScorer

    pretrained.load(settings.bertscore_model)  # names a failed download better than bert-score does
    bert = BERTScorer(model_type=settings.bertscore_model, num_layers=settings.bertscore_layer)

    def score(answers: Sequence[str], references: Sequence[str]) -> list[float]:
        # One blank text would crash the whole batch.
        *_, f1 = bert.score([answer.strip() or "." for answer in answers], list(references))
        return [100 * f if a.strip() else 0.0 for a, f in zip(answers, f1.tolist(), strict=True)]

    return score

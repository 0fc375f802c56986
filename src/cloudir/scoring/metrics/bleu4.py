"""BLEU-4: sacrebleu's `sentence_bleu` with its defaults, on lower-cased text."""

from cloudir.scoring.metrics import Scorer
from cloudir.settings.scoring import ScoringSettings


def signature(settings: ScoringSettings) -> str:
    return "bleu4|case:lower|tok:13a|smooth:exp|eff:yes"


def scorer(settings: ScoringSettings) -> Scorer:
    from sacrebleu import sentence_bleu

    return lambda answers, references: [
        sentence_bleu(answer.lower(), [reference.lower()]).score
        for answer, reference in zip(answers, references, strict=True)
    ]

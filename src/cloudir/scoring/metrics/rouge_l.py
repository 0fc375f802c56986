"""ROUGE-L: rouge-score's F-measure, with no stemmer."""

from cloudir.scoring.metrics import Scorer
from cloudir.settings.scoring import ScoringSettings


def signature(settings: ScoringSettings) -> str:
    return "rouge_l|f|stem:no"


def scorer(settings: ScoringSettings) -> Scorer:
    return lambda answers, references: list(map(rouge_l, answers, references))


def rouge_l(answer: str, reference: str) -> float:
    from rouge_score import rouge_scorer, tokenizers

    rouge = rouge_scorer.RougeScorer(["rougeL"], tokenizer=tokenizers.DefaultTokenizer())
    return 100 * float(rouge.score(reference, answer)["rougeL"].fmeasure)

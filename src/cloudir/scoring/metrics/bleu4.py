"""BLEU-4: sacrebleu's `sentence_bleu` with its defaults, on lower-cased text."""

from collections.abc import Iterator, Sequence

from cloudir.scoring.scorer import PAPER_FAMILY, Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings

DECLARATION = Declaration(
    "BLEU-4",
    "counts phrases shared with the vendor's answer, not whether an answer is right",
    family=PAPER_FAMILY,
)


def scorer(settings: ScoringSettings) -> Scorer:
    return Scorer("bleu4", "bleu4|case:lower|tok:13a|smooth:exp|eff:yes", _score)


def _score(pairs: Sequence[Pair]) -> Iterator[Score]:
    from sacrebleu import BLEU

    # `sentence_bleu` would make this anew for each pair, and lose the tokenizer's cache.
    bleu = BLEU(lowercase=True, effective_order=True)
    return (bounded(bleu.sentence_score(pair.answer, [pair.reference]).score) for pair in pairs)


def corpus_bleu(answers: Sequence[str], references: Sequence[str]) -> float:
    """The paper's Top1: all the pairs as one corpus, with no smoothing."""
    from sacrebleu import BLEU

    bleu = BLEU(lowercase=True, smooth_method="none", force=True)
    # sacrebleu wants a list for each set of references, not for each answer.
    return float(bleu.corpus_score(answers, [references]).score)

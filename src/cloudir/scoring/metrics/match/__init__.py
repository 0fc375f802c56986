"""Match: whether the first answer gives the reference's cause or remedy. See docs/match.md."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from math import exp
from pathlib import Path
from statistics import fmean
from typing import Any

from cloudir.scoring.scorer import Declaration, Pair, Score, Scorer, bounded
from cloudir.settings.evaluation import ScoringSettings
from cloudir.text import tuned

ADAPTERS = Path(__file__).with_name("adapters")
# What the model's three outputs are worth. In its base they are contradiction, entailment, neutral.
POINTS = 0, 100, 50
_REFERENCE_TOKENS, _ANSWER_TOKENS = 160, 320
# Far more than those tokens hold, so that a huge text costs no time.
_MOST_CHARACTERS = 20_000
# Pairs are batched by length within this many, whose scores can then be saved.
_WINDOW_PAIRS = 1024

DECLARATION = Declaration(
    "Match",
    "estimates automatically whether an answer means what the vendor wrote",
    scale="Partly right is about 50.",
    caveat=(
        "It learnt from grades that a language model gave, not people, and can be far off on one "
        "answer."
    ),
    # People accept a partly right answer, so this lies between its score and a wrong one's.
    least_correct=40,
    earlier=lambda settings: (
        scorer(settings, each) for each in ADAPTERS.parent.glob("adapters-*")
    ),
    replaces="match|weights:1-",
)


def scorer(settings: ScoringSettings, adapters: Path = ADAPTERS) -> Scorer:
    score = partial(_score, adapters, settings.half_precision)
    return Scorer("match", f"match|{tuned.signature(adapters)}", score, ranks=1, needs_gpu=True)


def tokens_of(tokenizer: Any, answer: str, reference: str) -> list[int]:
    def read(text: str, most: int) -> list[int]:
        found = tokenizer(_ends(text, _MOST_CHARACTERS), add_special_tokens=False, verbose=False)
        # An answer may hold "[SEP]", to pass a part of itself for the reference.
        own = [token for token in found["input_ids"] if token != tokenizer.sep_token_id]
        return [*_ends(own, most), tokenizer.sep_token_id]

    start = tokenizer.cls_token_id
    return [start, *read(reference, _REFERENCE_TOKENS), *read(answer, _ANSWER_TOKENS)]


def _ends(whole: Any, most: int) -> Any:
    """A long answer gives its guess first or last."""
    return whole if len(whole) <= most else whole[: most // 2] + whole[-most // 2 :]


def _score(adapters: Path, half_precision: bool, pairs: Sequence[Pair]) -> Iterator[Score]:
    for start in range(0, len(pairs), _WINDOW_PAIRS):
        window = [(pair.answer, pair.reference) for pair in pairs[start : start + _WINDOW_PAIRS]]
        worded = [texts for texts in dict.fromkeys(window) if all(map(_has_words, texts))]
        scores = {}
        if worded:
            tokenizer, model = tuned.load(adapters, half_precision)
            outputs = tuned.logits(model, [tokens_of(tokenizer, *texts) for texts in worded])
            scores = dict(zip(worded, map(_expected_points, outputs), strict=True))
        yield from (bounded(scores.get(texts, 0.0)) for texts in window)


def _expected_points(logits: Iterable[float]) -> float:
    return fmean(POINTS, weights=[*map(exp, logits)])


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))

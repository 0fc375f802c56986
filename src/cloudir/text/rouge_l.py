"""ROUGE-L: rouge-score's F-measure with no stemmer, by a quicker way to the same number."""

import re
from collections.abc import Sequence
from functools import lru_cache

# rouge-score keeps only a-z and 0-9, so a right answer in another script would score 0.
_UNSPACED_LETTER = r"[\u0e01-\u0e4e\u3041-\u30fa\u3400-\u9fff]"  # Thai, Japanese, Chinese
_SPACED_WORD = r"(?:(?=\w)[\u0370-\u0dff\u0e80-\u1cff\u1f00-\u1fff\uac00-\ud7a3])+"
_NON_LATIN = re.compile(f"({_UNSPACED_LETTER}|{_SPACED_WORD})")
_COPIED_SHARE, _LONG_REFERENCE = 0.75, 10


def rouge_l(answer: str, reference: str) -> float:
    said, expected = tokens(answer), tokens(reference)
    common = _longest_common_subsequence(said, expected)
    if not common:
        return 0.0
    precision, recall = common / len(said), common / len(expected)
    return 100 * (2 * precision * recall / (precision + recall))


def is_near_copy(answer: str, reference: str) -> bool:
    """Whether it has most of the reference's words in their order, whatever else it says."""
    said, expected = tokens(answer), tokens(reference)
    # A right answer may well contain all of a short reference.
    length = len(expected) if len(expected) >= _LONG_REFERENCE else max(len(said), len(expected))
    return _longest_common_subsequence(said, expected) >= _COPIED_SHARE * length > 0


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    from rouge_score.tokenize import tokenize

    words: list[str] = []
    for place, part in enumerate(_NON_LATIN.split(text.lower())):
        words += [part] if place % 2 else tokenize(part, stemmer=None)
    return tuple(words)


def _longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    """Its length. A row of the usual table is one integer, with a zero bit where it steps up."""
    places: dict[str, int] = {}
    for place, word in enumerate(second):
        places[word] = places.get(word, 0) | 1 << place
    row = ones = (1 << len(second)) - 1
    for word in first:
        if matches := row & places.get(word, 0):
            row = ((row + matches) | (row - matches)) & ones
    return len(second) - row.bit_count()

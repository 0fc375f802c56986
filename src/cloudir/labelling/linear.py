"""What plain weights of words tell well enough, with no download and in no time.

benchmarks/labeller/fit_words.py learns them.
"""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from cloudir.labelling.words import content_words, stem, words_of
from cloudir.records import FailureType

WEIGHTS = Path(__file__).with_name("words.json")


def failure_type(cause: str) -> FailureType:
    kinds: list[FailureType] = _weights()["kinds"]
    weights = _weights()["failure_type"]
    scores = np.sum([weights[term] for term in sorted(terms_of(cause) & weights.keys())], axis=0)
    return kinds[scores.argmax()] if cause else "other"


def telling_words(text: str) -> frozenset[str]:
    """The stems that reports use for causes and fixes, and seldom for symptoms."""
    return content_words(text).intersection(_weights()["telling"])


def terms_of(text: str) -> set[str]:
    """The empty term, which every text has, carries the intercept."""
    stems = [stem(word) for word in words_of(text) if not word.isdigit()]
    return {"", *stems, *map(" ".join, pairwise(stems))}


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())

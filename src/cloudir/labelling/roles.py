"""How much a sentence reads like a cause, a fix, a plan or a symptom, where no cue says so.

The weights are a logistic regression's, rebuilt by `benchmarks/sentence_roles.py`.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from cloudir.labelling.outline import Sentence, Sentences
from cloudir.labelling.words import words_of

WEIGHTS_FILE = files(__package__) / "roles.json"
# Every sentence has this feature, so its weights are the intercepts.
ALWAYS = "^"
_PARAGRAPH_SHARE = 0.4


class Roles(NamedTuple):
    """Probabilities."""

    cause: float
    fix: float
    plan: float
    symptom: float


def features(text: str) -> set[str]:
    words = [ALWAYS, *("0" if word[0].isdigit() else word for word in words_of(text))]
    return {*words, *map(" ".join, pairwise(words))}


def roles_in(update: Sentences) -> dict[Sentence, Roles]:
    """Each sentence's roles, drawn towards those of its neighbours in the paragraph."""
    alone = [_roles_of(sentence.text) for sentence in update]
    smoothed = {}
    for number, sentence in enumerate(update):
        near = range(max(number - 2, 0), min(number + 3, len(update)))
        around = [alone[at] for at in near if update[at].paragraph == sentence.paragraph]
        mean = map(fmean, zip(*around, strict=True))
        pairs = zip(alone[number], mean, strict=True)
        smoothed[sentence] = Roles(*(own + _PARAGRAPH_SHARE * (rest - own) for own, rest in pairs))
    return smoothed


@cache
def weights() -> Mapping[str, Sequence[int]]:
    """In hundredths, so that sums are exact and a label is the same on every machine."""
    table: dict[str, list[int]] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return table


def _roles_of(text: str) -> Roles:
    table = weights()
    rows = [table[feature] for feature in features(text) if feature in table]
    odds = [math.exp(sum(column) / 100) for column in zip(*rows, strict=True)]
    return Roles(*(each / sum(odds) for each in odds))

"""Measure an answer against its reference and its input. docs/match.md explains each feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from cloudir.records import Task
from cloudir.scoring.metrics.match.claim import claims, plain
from cloudir.scoring.metrics.match.entailment import support
from cloudir.scoring.metrics.match.weights import Features, Weights
from cloudir.scoring.scorer import Pair
from cloudir.text.embeddings import mean_vectors

# An answer needs no more telling words than this, nor more than its reference has.
_ENOUGH_WORDS = 8
# One explanation may well name a trigger, a fault and an effect.
_FREE_GUESSES = 3
_GUESS_END = re.compile(r"[,;.]| or ")
_STEM_LETTERS = 5
# Little is left of a text that only rewords the input, and that little is noise.
_LEAST_REMAINDER = 0.1


@dataclass(frozen=True)
class _Texts:
    """What is read of a pair. The `lead` is the sentence that gives the answer's first guess."""

    task: Task
    answer: str
    lead: str
    reference: str
    input: str


class Reader:
    def __init__(self, weights: Weights, half_precision: bool) -> None:
        self._weights, self._half_precision = weights, half_precision
        self._filler = set(weights.filler.split())
        self._patterns = {
            task: {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in kinds.items()}
            for task, kinds in weights.kinds.items()
        }

    def features(self, pairs: Sequence[Pair]) -> list[Features]:
        weights, read = self._weights, [self._read(pair) for pair in pairs]
        distinct = [texts for texts in dict.fromkeys(read) if texts]
        found = {
            texts: self._word_features(texts) | {"similarity": similarity, "support": 0.0}
            for texts, similarity in zip(distinct, self._similarities(distinct), strict=True)
        }
        unsure = [texts for texts in distinct if weights.needs_entailment(texts.task, found[texts])]
        statements = [(texts.reference, texts.lead) for texts in unsure]
        supports = support(statements, self._half_precision, **weights.entailment)
        for texts, value in zip(unsure, supports, strict=True):
            found[texts]["support"] = value
        return [found[texts] if texts else None for texts in read]

    def _read(self, pair: Pair) -> _Texts | None:
        sentences, reference = claims(pair.answer, pair.input, pair.task), plain(pair.reference)
        if not (pair.is_answer and sentences and reference):
            return None
        lead = next((each for each in sentences if self._kinds(each, pair.task)), sentences[0])
        return _Texts(pair.task, " ".join(sentences), lead, reference, pair.input)

    def _similarities(self, read: Sequence[_Texts]) -> list[float]:
        triples = [(texts.answer, texts.reference, texts.input) for texts in read]
        distinct = list(dict.fromkeys(text for triple in triples for text in triple))
        encoder = self._weights.encoder
        if not distinct:
            return []
        embedded = mean_vectors(distinct, encoder["name"], encoder["revision"])
        vectors = dict(zip(distinct, embedded, strict=True))
        return [_cosine_beyond(*(vectors[text] for text in triple)) for triple in triples]

    def _word_features(self, texts: _Texts) -> dict[str, float]:
        said, leading, expected, given = (
            self._kinds(text, texts.task)
            for text in (texts.answer, texts.lead, texts.reference, texts.input)
        )

        def size(kinds: set[str]) -> float:
            return len(kinds) - len(kinds & given) / 2

        enough = max(1, min(self._telling_words(texts.reference), _ENOUGH_WORDS))
        return {
            "lead_kinds": size(leading & expected) / sqrt(max(1, size(leading) * size(expected))),
            "kinds_covered": size(said & expected) / max(1, size(expected)),
            "unknown_kind": float(not expected),
            "detail": min(self._telling_words(texts.answer) / enough, 1),
            "guesses": max(0, self._guesses(texts) - _FREE_GUESSES),
        }

    def _kinds(self, text: str, task: Task) -> set[str]:
        return {kind for kind, pattern in self._patterns[task].items() if pattern.search(text)}

    def _guesses(self, texts: _Texts) -> int:
        """How many clauses bring in a kind that no earlier one has."""
        count, named = 0, set[str]()
        for clause in _GUESS_END.split(texts.answer):
            kinds = self._kinds(clause, texts.task)
            count += not kinds <= named
            named |= kinds
        return count

    def _telling_words(self, text: str) -> int:
        words = set(re.findall(r"\w{3,}", text.lower())) - self._filler
        return len({word[:_STEM_LETTERS] for word in words})


def _cosine_beyond(
    answer: NDArray[np.float32], reference: NDArray[np.float32], given: NDArray[np.float32]
) -> float:
    """The cosine of two unit vectors, once the direction of the `given` one is taken out."""
    first, second = (vector - (vector @ given) * given for vector in (answer, reference))
    lengths = float(np.linalg.norm(first) * np.linalg.norm(second))
    return float(first @ second) / max(lengths, _LEAST_REMAINDER)

"""What each clause of a report does: it may give a symptom, a cause, a fix or nothing.

Two models add their scores: a logistic regression on words and word pairs, and a small
convolutional network on word vectors, which also sees two clauses on either side.
`benchmarks/clause_roles.py` trains both.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cloudir.labelling.outline import Sentence, title_of, updates_of
from cloudir.labelling.words import content_words, words_of

WEIGHTS_FILE = files(__package__) / "roles.npz"
# How many clauses the network sees on either side.
NEIGHBOURS = 2

_TOKEN = re.compile(r"https?://\S+|\d[\d:.,/-]*|[^\W\d_]+|[,:%\"“(]")
# Grammar that reverses what a clause's other words say, which is too rare for the models to learn.
_DENIAL = re.compile(r"(?:\bnot|n['’]t) (?:caused|due to|(?:the|a) result)")
_FUTURE = re.compile(r"(?i)(?:and )?we(?: will|['’]ll| plan)\b")
_PRECAUTION = re.compile(r"To (?:prevent|avoid) (?:[\w-]+ ){0,4}(?:future|again|recurr|alerts)")
_IN_VAIN = re.compile(r", (?:but|which) (?:\w+ ){0,2}(?:did not|didn['’]t|had no)\b")
_Array = NDArray[np.float64]


class Roles(NamedTuple):
    """A clause's probabilities."""

    symptom: float  # what users saw
    notice: float  # a symptom inside a status phrase: "We are investigating slow pushes"
    cause: float  # a specific one
    consequence: float  # a step between the cause and the symptom
    hint: float  # learnt by diagnosing or fixing, yet no answer: "an upstream provider"
    fix: float
    plan: float
    advice: float
    nothing: float

    @property
    def symptomatic(self) -> float:
        return self.symptom + self.notice

    @property
    def revealing(self) -> float:
        return self.cause + self.consequence + self.hint + self.fix


@dataclass(frozen=True, order=True)
class Reading:
    """A sentence with the roles of each of its clauses."""

    sentence: Sentence
    roles: tuple[Roles, ...]

    @property
    def cause(self) -> float:
        return max(each.cause for each in self.roles)

    @property
    def cause_text(self) -> str:
        """The clauses that more likely than not give a cause."""
        text, pairs = self.sentence.text, zip(self.sentence.clauses, self.roles, strict=True)
        return " ".join(text[start:end] for (start, end), roles in pairs if roles.cause > 0.5)

    @property
    def explanation(self) -> float:
        return max(each.cause + each.consequence for each in self.roles)

    @property
    def fix(self) -> float:
        return max(each.fix for each in self.roles)


@dataclass(frozen=True)
class Weights:
    """`words` and `terms` give rows of the arrays. Row 0 stands for anything unknown."""

    words: dict[str, int]
    terms: dict[str, int]
    arrays: dict[str, _Array]


@lru_cache(maxsize=2)
def read_report(report: str) -> tuple[Reading, list[list[Reading]]]:
    """The title, and the updates, oldest first."""
    return read([title_of(report)])[0], [read(update) for update in updates_of(report)]


def read(update: Sequence[Sentence]) -> list[Reading]:
    if not update:
        return []
    model = weights()
    texts = [each.text[start:end] for each in update for start, end in each.clauses]
    scores, signals = map(np.array, zip(*map(_encode, texts), strict=True))
    rows = np.array([[model.terms.get(term, 0) for term in each] for each in positions(update)])
    hidden = model.arrays["position_vectors"][rows].sum(1)
    hidden += signals[:, NEIGHBOURS]
    for distance in range(1, NEIGHBOURS + 1):
        hidden[distance:] += signals[:-distance, NEIGHBOURS - distance]
        hidden[:-distance] += signals[distance:, NEIGHBOURS + distance]
    scores += model.arrays["term_scores"][rows].sum(1) + hidden.clip(0) @ model.arrays["output"]
    odds = np.exp(scores - scores.max(1, keepdims=True))
    # Rounded, so that a label does not depend on the order in which a processor adds.
    found = map(Roles._make, (odds / odds.sum(1, keepdims=True)).round(3).tolist())
    return [
        Reading(each, tuple(_corrected(next(found), each, *clause) for clause in each.clauses))
        for each in update
    ]


def _corrected(roles: Roles, sentence: Sentence, start: int, end: int) -> Roles:
    """A symptom, a denial or an empty phrase is no cause. A plan or a vain attempt is no fix."""
    text, clause = sentence.text, sentence.text[start:end]
    is_symptom = roles.symptomatic > max(0.5, 2 * roles.cause)
    if is_symptom or not content_words(clause) or _DENIAL.search(clause):
        roles = roles._replace(cause=0, hint=roles.hint + roles.cause)
    if _IN_VAIN.match(text, end):
        return roles._replace(fix=0, hint=roles.hint + roles.fix)
    if _FUTURE.match(clause) or (_PRECAUTION.match(text) and sentence.section != "mitigation"):
        return roles._replace(fix=0, plan=roles.plan + roles.fix)
    return roles


def telling_words(text: str) -> set[str]:
    """The words that reports use for causes and fixes, and seldom for symptoms."""
    model = weights()
    return {word for word in words_of(text) if model.arrays["is_telling"][model.words.get(word, 0)]}


def tokens_of(clause: str) -> list[str]:
    tokens = _TOKEN.findall(clause.lower())
    return ["^", *("0" if each[0].isdigit() else "/" if "/" in each else each for each in tokens)]


def terms_of(tokens: Sequence[str]) -> list[str]:
    return sorted({*tokens, *map(" ".join, pairwise(tokens))})


def positions(update: Sequence[Sentence]) -> list[list[str]]:
    """For each clause, terms that say where it stands and how much it says."""
    return [
        [
            f"section={sentence.section}",
            f"sentence={min(number, 3)}",
            f"sentences={min(len(update).bit_length(), 5)}",
            f"line={sentence.opens_line},{sentence.is_bullet}",
            f"clause={min(clause, 2)},{clause == len(sentence.clauses) - 1}",
            f"words={min(sentence.text.count(' ').bit_length(), 6)}",
            # A vague cause or fix has few.
            f"content={min(len(content_words(sentence.text[start:end])), 5)}",
        ]
        for number, sentence in enumerate(update)
        for clause, (start, end) in enumerate(sentence.clauses)
    ]


@cache
def weights() -> Weights:
    with WEIGHTS_FILE.open("rb") as file, np.load(file) as saved:
        words, terms = (
            {name: row for row, name in enumerate(saved[key].tobytes().decode().split("\n"))}
            for key in ("words", "terms")
        )
        names = set(saved) - {"words", "terms"}
        return Weights(words, terms, {name: saved[name].astype(np.float64) for name in names})


@cache
def _filtered_words() -> NDArray[np.float32]:
    """What each word adds to each filter as the first, second or third word of a triple."""
    vectors, filters = weights().arrays["word_vectors"], weights().arrays["filters"]
    return np.stack([(vectors @ each).astype(np.float32) for each in np.split(filters, 3)], 1)


@lru_cache(maxsize=4096)
def _encode(clause: str) -> tuple[_Array, _Array]:
    """A clause's scores by its terms, and what it adds to each clause that sees it."""
    model, tokens = weights(), tokens_of(clause)
    arrays = model.arrays
    filtered = _filtered_words()[[0, *(model.words.get(each, 0) for each in tokens), 0]]
    triples = filtered[:-2, 0] + filtered[1:-1, 1] + filtered[2:, 2]
    found = np.maximum(triples.max(0) + arrays["filter_bias"], 0)
    scores = arrays["term_scores"][[model.terms.get(each, 0) for each in terms_of(tokens)]].sum(0)
    return scores, (found @ arrays["context"]).reshape(2 * NEIGHBOURS + 1, -1)

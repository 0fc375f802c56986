"""What each passage of a report does: it may give a symptom, a finding, a cause or a fix.

A tuned encoder gives every word its chance of each role. benchmarks/labeller/fit.py tunes it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from cloudir.labelling.outline import Sentence, sentences_in
from cloudir.records import TOPICS, Topic
from cloudir.text import tuned

ADAPTERS = Path(__file__).with_name("adapters")
Role = Literal["symptom", "finding", "root_cause", "mitigation"]
ROLES: tuple[Role, ...] = get_args(Role)
# The encoder's outputs. After the roles: whether a passage begins or ends at the word, whether a
# symptom lacks its subject ("caused pushes to fail"), what the whole sentence is part of, and a
# finding's topic. The last two are for a draft: whether a passage fits in the case, and whether
# it is an answer by itself.
HEADS = (
    *ROLES, "first", "last", "effect",
    "explanation", "response", "prevention", "workaround", *TOPICS, "fits", "answers",
)  # fmt: skip
# The base's last layers are for comparing two texts, so a tagger does without them.
SHAPE = {"num_labels": len(HEADS), "num_hidden_layers": 9}
WINDOW_TOKENS, _SENTENCE_TOKENS, _CONTEXT_TOKENS = 192, 400, 24
_FAINTEST = 0.01
# The annotation app has threads, and neither the loading nor the tokenizer is safe for them.
_one_at_a_time = Lock()
_Runs = tuple[tuple[int, int], ...]


class Passage(NamedTuple):
    """`edges` is the chance that it begins and ends where a person would cut it.

    The second look adds `answers`, the chance that it is an answer by itself.
    """

    role: Role
    sentence: Sentence
    start: int
    text: str
    chance: float
    edges: float
    lacks_subject: bool
    topic: Topic
    answers: float = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Reading:
    """`chances` has each head's mean over the sentence's words."""

    sentence: Sentence
    chances: dict[str, float]
    passages: tuple[Passage, ...]

    def chance_of(self, role: Role) -> float:
        return max((each.chance for each in self.passages if each.role == role), default=0)


class Window(NamedTuple):
    """Some sentences as the encoder reads them, and where each of their words is in `tokens`."""

    tokens: list[int]
    places: dict[Sentence, list[int]]


def read(report: str) -> tuple[Reading, ...]:
    return read_sentences((*sentences_in(report),), WINDOW_TOKENS)


@lru_cache(maxsize=512)
def read_sentences(sentences: tuple[Sentence, ...], most_tokens: int) -> tuple[Reading, ...]:
    """They are a batch of their own, so that no other report can move their chances."""
    with _one_at_a_time:
        tokenizer, model = tuned.load(ADAPTERS, True, **SHAPE)
        windows = [*windows_of(tokenizer, sentences, most_tokens)]
        outputs = tuned.logits(model, [window.tokens for window in windows], step=16)
    return tuple(
        _reading(sentence, 1 / (1 + np.exp(-logits[places].clip(-12, 12))))
        for window, logits in zip(windows, outputs, strict=True)
        for sentence, places in window.places.items()
        if places
    )


def word_bounds(text: str) -> list[tuple[int, int]]:
    """A passage is cut at spaces and dashes only, so that it keeps its brackets and quotes."""
    return [word.span() for word in re.finditer(r"[^\s—]+", text)]


def windows_of(tokenizer: Any, sentences: Sequence[Sentence], most_tokens: int) -> Iterator[Window]:
    """Each begins with the title, and names the heading or the update that a sentence is under."""

    def encode(text: str) -> Any:
        return tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)

    start, stop = tokenizer.cls_token_id, tokenizer.sep_token_id
    title = encode(sentences[0].text)["input_ids"][:_CONTEXT_TOKENS]
    window, place = Window([start], {}), None
    for sentence in sentences:
        encoded = encode(sentence.text)
        tokens = encoded["input_ids"][:_SENTENCE_TOKENS]
        if window.places and len(window.tokens) + len(tokens) > most_tokens:
            yield window
            window, place = Window([start, *title, stop], {}), None
        if place != (place := (sentence.update, sentence.place)):
            window.tokens.extend(
                [*encode(f"# {sentence.place}")["input_ids"][:_CONTEXT_TOKENS], stop]
            )
        ends = [encoded.token_to_chars(number).end for number in range(len(tokens))]
        firsts = np.searchsorted(ends, [at for at, _ in word_bounds(sentence.text)], side="right")
        window.places[sentence] = [len(window.tokens) + n for n in firsts if n < len(tokens)]
        window.tokens.extend([*tokens, stop])
    yield window


def _reading(sentence: Sentence, chances: NDArray[np.float32]) -> Reading:
    words, of = word_bounds(sentence.text), dict(zip(HEADS, chances.T, strict=True))
    passages = []
    for role in ROLES:
        if of[role].max() < _FAINTEST:
            continue
        for first, last in _runs(of[role], of["first"], of["last"]):
            mean = dict(zip(HEADS, chances[first : last + 1].mean(0).tolist(), strict=True))
            start, end = words[first][0], words[last][1]
            passages.append(
                Passage(
                    role,
                    sentence,
                    sentence.start + start,
                    sentence.text[start:end],
                    chance=mean[role],
                    edges=float(min(of["first"][first], of["last"][last])),
                    lacks_subject=first > 0 and bool(of["effect"][first] > 0.5),
                    topic=max(TOPICS, key=mean.__getitem__),
                )
            )
    return Reading(sentence, dict(zip(HEADS, chances.mean(0).tolist(), strict=True)), (*passages,))


def _runs(
    inside: NDArray[np.float32], first: NDArray[np.float32], last: NDArray[np.float32]
) -> _Runs:
    """The likeliest runs of words, given that the sentence has one, by the Viterbi algorithm."""

    def odds(chances: NDArray[np.float32]) -> list[float]:
        given = (chances / chances.max()).clip(1e-4, 0.98)
        return [*np.log(given / (1 - given))]

    closed: tuple[float, _Runs] = 0, ()
    opened: tuple[float, _Runs] = -np.inf, ()
    steps = zip(odds(inside), odds(first), odds(last), strict=True)
    for at, (stays, begins, ends) in enumerate(steps):
        # A word's neighbours say much the same of it, so its own odds count for less.
        opened = max(opened, (closed[0] + min(begins, 0) - 1, (*closed[1], (at, at))))
        opened = opened[0] + stays / 2, opened[1]
        runs = (*opened[1][:-1], (opened[1][-1][0], at))
        closed = max(closed, (opened[0] + min(ends, 0), runs))
    return closed[1]

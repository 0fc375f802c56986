"""Whether an input says too much, by handing its reader the answer, or too little."""

from cloudir.labelling.linear import telling_words
from cloudir.labelling.words import content_words, words_of

_MOST_SHARED_TRIPLES = 0.5
_MOST_SHARED_WORDS = 0.8
FEWEST_WORDS = 8
TOO_MUCH, TOO_LITTLE = (
    "The input gives the answer away.",
    "The input says too little to answer from.",
)


def objection_to(input_text: str, reference: str, fewest_words: int = FEWEST_WORDS) -> str | None:
    """Why the two make no fair item, if they do not."""
    if input_text and (gives_away(input_text, reference) or not is_usable(input_text, reference)):
        return TOO_MUCH
    return None if says_enough(input_text, fewest_words) else TOO_LITTLE


def clash(input_text: str, reference: str) -> str | None:
    """The same for two authors' parts, which neither has seen together."""
    if not says_enough(input_text):
        return TOO_LITTLE
    return TOO_MUCH if restates(input_text, reference) else None


def restates(text: str, reference: str) -> bool:
    return repeats(text, reference) or not is_usable(text, reference)


def says_enough(input_text: str, fewest_words: int = FEWEST_WORDS) -> bool:
    return len(words_of(input_text)) >= fewest_words and bool(content_words(input_text))


def is_usable(input_text: str, reference: str) -> bool:
    """The least that is asked of an item that people have released."""
    return bool(input_text) and reference.casefold() not in input_text.casefold()


def gives_away(input_text: str, reference: str) -> bool:
    """Whether an input holds all of a reference's telling words, or most of its wording."""
    secrets = telling_words(reference)
    is_told = len(secrets & content_words(input_text)) >= _MOST_SHARED_WORDS * len(secrets) > 0
    return is_told or repeats(input_text, reference)


def repeats(input_text: str, reference: str) -> bool:
    """Whether a text has most of a reference's wording."""
    told = content_words(input_text)
    triples, words = _triples(reference), content_words(reference)
    if triples and len(triples & _triples(input_text)) >= _MOST_SHARED_TRIPLES * len(triples):
        return True
    if words:
        return len(words & told) >= _MOST_SHARED_WORDS * len(words)
    return f" {' '.join(words_of(reference))} " in f" {' '.join(words_of(input_text))} "


def _triples(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return set(zip(words, words[1:], words[2:], strict=False))

"""Whether an input hands its reader the cause or the fix."""

from cloudir.labelling.roles import telling_words
from cloudir.labelling.words import content_words, stem, words_of

_MOST_SHARED_TRIPLES = 0.5
_MOST_SHARED_WORDS = 0.8


def secrets_of(reference: str) -> set[str]:
    """The stems of the words that would point a reader to a reference."""
    return set(map(stem, telling_words(reference))) & content_words(reference)


def gives_away(input_text: str, reference: str) -> bool:
    """Whether an input holds all of a reference's telling words, or most of its wording."""
    told = content_words(input_text)
    if secrets := secrets_of(reference):
        return len(secrets & told) >= _MOST_SHARED_WORDS * len(secrets)
    triples, words = _triples(reference), content_words(reference)
    if triples and len(triples & _triples(input_text)) >= _MOST_SHARED_TRIPLES * len(triples):
        return True
    if words:
        return len(words & told) >= _MOST_SHARED_WORDS * len(words)
    return f" {' '.join(words_of(reference))} " in f" {' '.join(words_of(input_text))} "


def _triples(text: str) -> set[tuple[str, ...]]:
    words = words_of(text)
    return set(zip(words, words[1:], words[2:], strict=False))

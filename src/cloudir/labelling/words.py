"""The words of a text that carry its meaning."""

import re

from cloudir.labelling.cues.stock import EMPTY_WORDS
from cloudir.labelling.cues.symptoms import SYMPTOM

_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"https?://\S+")
_FILLER = re.compile(r"\d|\w{4,}ly$")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ing|ed|es|e|s|ments?)$")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def content_words(text: str) -> set[str]:
    """Stems, without grammar, numbers, adverbs and what every report says."""
    words = words_of(_ADDRESS.sub("", text))
    return {stem(word) for word in words if word not in EMPTY_WORDS and not _FILLER.match(word)}


def informative_words(text: str, known: str = "") -> set[str]:
    """The content words that are neither symptoms nor already `known`."""
    return content_words(SYMPTOM.sub(" ", text)) - content_words(known)

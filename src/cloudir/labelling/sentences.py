"""Cut text into sentences."""

import re

_SENTENCE = re.compile(r"\S.*?(?:(?<!e\.g)(?<!i\.e)[.!?](?= +[A-Z0-9\"“])|$)", re.MULTILINE)


def sentence_bounds(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    return [match.span() for match in _SENTENCE.finditer(text, start, end or len(text))]


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_bounds(text)]

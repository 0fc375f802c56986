"""Cut text into sentences."""

import re

from cloudir.text.months import ABBREVIATED, MONTHS

_NO_ABBREVIATION = (
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bapprox)(?<!\bavg)(?<!\b[ap]\.m)(?<!\bU\.S)(?<!\bInc)"
)
_NO_DAY = rf"(?!(?<=\d)\. (?:{'|'.join(MONTHS[:8])}|\w+[mo]ber) )"
_NO_MONTH = rf"(?!(?<=\b(?:{ABBREVIATED.replace('May|', '')}))\. \d)"
_STOP = rf"{_NO_ABBREVIATION}{_NO_DAY}{_NO_MONTH}[.!?][\"”’)]?(?= +[A-Z0-9\"“~<])"
# Some sites run a list's items, and the heading after them, into one line.
_RUN_IN = r"(?<=[.:])(?= +(?:[-*•]|##) [A-Z~\d])"
# A line that stops short before a lower-case word was only wrapped.
_LINE_END = r"(?<=[.!?:])(?=\n)|(?=\n(?![a-z]+ ))|\Z"
_SENTENCE = re.compile(rf"## [^\n]*|\S.*?(?:{_STOP}|{_RUN_IN}|{_LINE_END})", re.DOTALL)


def sentence_bounds(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    matches = _SENTENCE.finditer(text, start, len(text) if end is None else end)
    return [(match.start(), match.start() + len(match[0].rstrip())) for match in matches]


def sentences_of(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_bounds(text)]

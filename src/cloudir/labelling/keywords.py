"""The paper's screen, which accepts any report that has a keyword, however vague it is."""

import re

from cloudir.labelling.outline import sentences_in
from cloudir.records import Field, Span

_SIGNS: dict[Field, re.Pattern[str]] = {
    "root_cause": re.compile(r"\b(?:because|due to|traced to|caus|lead to)", re.IGNORECASE),
    "mitigation": re.compile(r"\b(?:remedia|mitigat)", re.IGNORECASE),
}


def has_keyword(report: str) -> bool:
    return "summary" in report.lower() or any(sign.search(report) for sign in _SIGNS.values())


def screened(report: str, spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """With no keyword, no answers. With one, a missing answer is the last sentence that has it."""
    if not has_keyword(report):
        return tuple(span for span in spans if span.field not in _SIGNS)
    found = {span.field for span in spans}
    sentences = sentences_in(report)[1:]
    last = {
        field: Span(field, sentence.start, sentence.end)
        for field, sign in _SIGNS.items()
        for sentence in sentences
        if field not in found and sign.search(sentence.text)
    }
    return (*spans, *last.values())

"""A report as sentences, each with its place."""

import re
from dataclasses import dataclass

from cloudir.text.sentences import sentence_bounds

TITLE = "title"
_UPDATE_LINE = re.compile(r"(?m)^\[(?:\d{4}-\d\d-\d\d \d\d:\d\d UTC|undated)\] ?(.*)")
_BULLET = re.compile(r"(?:[-*•] *|\d{1,2}[.)] +|## )?")
_LABEL = re.compile(r"[A-Z][A-Za-z]*(?: [A-Za-z]+){0,3}: +(?=[A-Z\d])")
_UNFILLED = re.compile(r"<[A-Z][A-Z/_ ]+>|\{[A-Z]+[ _}]")
# Longer than these is a log or a table, and a paragraph in bold.
_LONGEST_SENTENCE, _LONGEST_HEADING = 2000, 100
# Of a report with more sentences, such as one with a pasted log, the middle is not read.
_MOST_SENTENCES = 400


@dataclass(frozen=True, order=True)
class Sentence:
    """`place` is the heading above it, or else the status of its update."""

    start: int
    text: str
    place: str
    update: int = 0

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def label_length(self) -> int:
        """Of a heading that runs into it, as in "Root Cause: Two chillers tripped"."""
        label = _LABEL.match(self.text)
        return label.end() if label and self.place != TITLE else 0


def sentences_in(report: str) -> list[Sentence]:
    """The title, then the rest in order. One that a later update repeats stands only there."""
    title = report.partition("\n")[0]
    lines = [*_UPDATE_LINE.finditer(report, len(title))]
    starts = [(len(title), ""), *((line.end(), line[1]) for line in lines)]
    ends = [*(line.start() for line in lines), len(report)]
    found: dict[str, Sentence] = {}
    for update, ((first, place), last) in enumerate(zip(starts, ends, strict=True), start=1):
        for start, end in sentence_bounds(report, first, last):
            if report.startswith("## ", start) and end - start <= _LONGEST_HEADING:
                place = report[start + 3 : end]
                continue
            text = _BULLET.sub("", report[start:end], count=1)
            is_repeat = text in found and found[text].update == update
            is_prose = any(map(str.isalpha, text)) and len(text) <= _LONGEST_SENTENCE
            if is_prose and not (is_repeat or _UNFILLED.search(text)):
                found[text] = Sentence(end - len(text), text, place, update)
    sentences = [Sentence(0, title[:_LONGEST_SENTENCE], TITLE), *sorted(found.values())]
    del sentences[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    return sentences

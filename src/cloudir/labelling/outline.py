"""A report as updates of sentences, each under its heading and cut into clauses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from cloudir.labelling.headings import Section, heading_in
from cloudir.text.sentences import sentence_bounds

_UPDATE_LINE = re.compile(r"\n\n\[(?:\d{4}-\d\d-\d\d \d\d:\d\d UTC|undated)\].*\n")
_LOG_ENTRY = re.compile(
    r"- \d{4}-\d\d-\d\d [\d:]{8}(?: UTC)? - |(?<=\n)\d\d?:\d\d [AP]M [A-Z]{3} (?=[A-Z])"
)
_BULLET = re.compile(r"(?:[-*•] *|\d{1,2}[.)](?: +|$))")
# Where a sentence may pass from a symptom to its cause or its fix, or back.
_JOINT = re.compile(
    r"""
    (?=[\ ,;—])(?<!\ is)(?<!\ was)(?<!\ are)(?<!\ were)(?<!\ been)
    (?<!ly)(?<!\ not)(?<!\ the)(?<!\ or)(?<!\ be)(?<!\ being)(?<!\ caused)
    (?<!\ that)(?<!\ which)(?<!\ and)(?<!\ has)(?<!\ have)(?<!\ had)(?<!\ this)
    (?: [,;]?\ (?=(?:(?:likely|primarily|mainly)\ )?
            (?:due\ to|because|owing\ to|as\ a\ result\ of|stemming\ from|resulting\ (?:from|in)
            |(?:triggered|driven|introduced)\ by|(?:related|tied|linked|attributed)\ to
            |after|following|when|while|until|which|but|(?:al)?though|however|during\ an?
            |(?:that\ |and\ )?(?:(?:is|was|are|were|has|have)\ (?!caused\ by|causes|led))?
             (?:caused|causes|causing|resulted\ in|led\ to)|leading\ to
            |and\ (?:we|our|are|is|was|will|have|has|engineers|the\ (?:issue|team|service)))[\ ,])
      | ,\ (?=(?:and|as|so|where|with|impacting|affecting|preventing|we|currently)\b)
      | ;\ | \ (?:[-–—]|--)\ (?!\d) | (?<=[a-z])—(?=[a-z])
    )""",
    re.VERBOSE,
)
_TITLE_JOINT = re.compile(rf"{_JOINT.pattern}|\ [-–—|]\ |[:.]\ ", re.VERBOSE | re.IGNORECASE)
_OPENING_REASON = re.compile(
    r"(?:due to|because|owing to|as a result of|after|following|during an?) [^,]+(, )", re.I
)
_FEWEST_CLAUSE_WORDS = 3
# Longer than this is a log or a table.
_LONGEST_SENTENCE = 2000


@dataclass(frozen=True, order=True)
class Sentence:
    """`start` is its place in the report, and `clauses` are places in `text`."""

    start: int
    text: str
    clauses: tuple[tuple[int, int], ...]
    section: Section
    opens_line: bool = True
    is_bullet: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def title_of(report: str) -> Sentence:
    title = report.partition("\n")[0][:_LONGEST_SENTENCE]
    return Sentence(0, title, _clauses(title, _TITLE_JOINT, fewest_words=1), "title")


def updates_of(report: str) -> list[list[Sentence]]:
    """The updates, oldest first, without their headings."""
    body = len(report.partition("\n")[0])
    lines = list(_UPDATE_LINE.finditer(report, body))
    starts = [body, *(line.end() for line in lines)]
    ends = [*(line.start() for line in lines), len(report)]
    updates = []
    for start, end in zip(starts, ends, strict=True):
        # Some sites keep a whole run of updates in one, as a list.
        cuts = [entry.start() for entry in _LOG_ENTRY.finditer(report, start, end)]
        for bounds in zip([start, *cuts], [*cuts, end], strict=True):
            updates.append(list(sentences_in(report, *bounds)))
    return [update for update in updates if update]


def sentences_in(
    report: str, first: int, last: int, section: Section = "prose"
) -> Iterator[Sentence]:
    """The sentences between two places, which are in `section` until a heading comes."""
    is_bullet = False
    for start, end in sentence_bounds(report, first, last):
        opens_line = start == first or report[start - 1] == "\n" or report[start] in "-*•#"
        if opens_line:
            marker = _LOG_ENTRY.match(report, start, end) or _BULLET.match(report, start, end)
            is_bullet = marker is not None and marker.re is _BULLET
            start = marker.end() if marker else start
        if not is_bullet:
            announced, length = heading_in(report[start:end], opens_line)
            section, start = announced or section, start + length
        if 1 < len(text := report[start:end]) <= _LONGEST_SENTENCE:
            clauses = _clauses(text, _JOINT, _FEWEST_CLAUSE_WORDS)
            yield Sentence(start, text, clauses, section, opens_line, is_bullet)


@lru_cache(maxsize=4096)
def _clauses(text: str, joint: re.Pattern[str], fewest_words: int) -> tuple[tuple[int, int], ...]:
    clauses: list[tuple[int, int]] = []
    start = 0
    for before, after in [*(match.span() for match in joint.finditer(text)), (len(text), 0)]:
        is_last = not after
        reason = _OPENING_REASON.match(text, start, before)
        # "Due to a full disk, pushes failed", also after a date.
        if reason and (not clauses or text[start - 2] == ","):
            clauses.append((start, reason.start(1)))
            start = reason.end(1)
        if is_last or len(text[start:before].split()) >= fewest_words:
            clauses.append((start, before))
            start = after
    return tuple(clauses)

"""A report as updates of sentences, each under the heading that governs it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from cloudir.labelling.cues.headings import HEADINGS, PLANS_FOLLOW, Section
from cloudir.labelling.cues.stock import STOCK
from cloudir.labelling.cues.symptoms import SYMPTOM
from cloudir.text.sentences import sentence_bounds

_UPDATE_LINE = re.compile(r"\n\n\[(?:\d{4}-\d\d-\d\d \d\d:\d\d UTC|undated)\].*\n")
_LOG_ENTRY = re.compile(r"- \d{4}-\d\d-\d\d [\d:]{8}(?: UTC)? - ")
_BULLET = re.compile(r"(?:[-*•] *|\d{1,2}[.)](?: +|$))")
_INLINE_HEADING = re.compile(r"([A-Z][A-Za-z /&()'’-]{2,45})(?:[:?] +|:$| [-–—] +)")
_BEFORE_LAST_CLAUSE = re.compile(r"(?!To |If |For )(.{30,}\w)(?:,? and | [-–—] |; )(?:\S+ ){0,2}$")
_LONGEST_HEADING_WORDS = 16
_LONGEST_UNMARKED_HEADING_WORDS = 5
# Longer than this is a log or a table, and would only slow the patterns down.
_LONGEST_SENTENCE = 2000


@dataclass(frozen=True, order=True)
class Sentence:
    start: int
    end: int
    text: str
    section: Section
    paragraph: int
    is_bullet: bool


Sentences = list[Sentence]


def updates_of(report: str) -> list[Sentences]:
    """The updates, oldest first, without their headings and stock sentences."""
    body = len(report.partition("\n")[0])
    lines = list(_UPDATE_LINE.finditer(report, body))
    starts = [body, *(line.end() for line in lines)]
    ends = [*(line.start() for line in lines), len(report)]
    updates: list[Sentences] = []
    for start, end in zip(starts, ends, strict=True):
        # Some sites keep a whole run of updates in one, as a list.
        cuts = [entry.start() for entry in _LOG_ENTRY.finditer(report, start, end)]
        for bounds in zip([start, *cuts], [*cuts, end], strict=True):
            updates.append(list(_sentences(report, *bounds)))
    return [update for update in updates if update]


@lru_cache(maxsize=4096)
def before_stock(sentence: str) -> str:
    """A sentence with no stock phrase, or the symptom that comes before one, or nothing."""
    stock = STOCK.search(sentence)
    if not stock:
        return sentence
    head = _BEFORE_LAST_CLAUSE.match(sentence, 0, stock.start())
    return head[1] if head and SYMPTOM.search(head[1]) else ""


def _sentences(report: str, update_start: int, update_end: int) -> Iterator[Sentence]:
    section: Section = "prose"
    paragraph, is_bullet = 0, False
    for start, end in sentence_bounds(report, update_start, update_end):
        opens_line = start == update_start or report[start - 1] == "\n"
        if opens_line:
            marker = _LOG_ENTRY.match(report, start, end) or _BULLET.match(report, start, end)
            is_bullet = marker is not None and marker.re is _BULLET
            paragraph += not is_bullet
            start = marker.end() if marker else start
        if not is_bullet:
            announced, length = _heading(report[start:end], opens_line)
            section, start = announced or section, start + length
        text = report[start:end]
        if section == "mitigation" and PLANS_FOLLOW.search(text):
            section = "prevention"
        if 1 < len(text) <= _LONGEST_SENTENCE and (text := before_stock(text)):
            yield Sentence(start, start + len(text), text, section, paragraph, is_bullet)


def _heading(text: str, opens_line: bool) -> tuple[Section | None, int]:
    """The section that the text opens, if it is a known one, and the length of its heading."""
    if text.startswith("## "):
        if len(text.split()) <= _LONGEST_HEADING_WORDS:
            return _section_of(text[3:]), len(text)
        return None, len("## ")
    if (inline := _INLINE_HEADING.match(text)) and (section := _unmarked(inline[1])):
        return section, inline.end()
    if opens_line and text[-1] not in ".!" and (section := _unmarked(text)):
        return section, len(text)
    return None, 0


def _unmarked(text: str) -> Section | None:
    is_short = len(text.split()) <= _LONGEST_UNMARKED_HEADING_WORDS
    is_statement = re.search(r"\d|\b(?:is|are|was|were|has|have|been)\b", text)
    return _section_of(text) if is_short and not is_statement else None


def _section_of(heading: str) -> Section | None:
    words = re.sub(r"^[\d. ]+|\(.*?\)|[?:]", "", heading).strip()
    return next((section for section, cue in HEADINGS.items() if cue.search(words)), None)

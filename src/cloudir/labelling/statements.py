"""A team's postmortem as sentences, each with its place and how much it sounds like an answer.

The clause roles were learnt from what vendors tell customers. A team also writes a timeline,
guesses and lessons, so here each sentence's place and wording count beside its roles.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal

from cloudir.labelling import postmortem_wording as wording
from cloudir.labelling.headings import Section, heading_in
from cloudir.labelling.outline import Sentence, sentences_in
from cloudir.labelling.roles import Reading, read
from cloudir.labelling.words import content_words, phrases
from cloudir.records import Field, Span, Task

Place = Literal[Section, "lessons"]

_OWN_HEADINGS: dict[Place, re.Pattern[str]] = {
    "diagnosis": phrases(r"^detect\w+, ^identified$, ^discovery, how ~4 (detect|notic)\w+"),
    "lessons": phrases(r"lessons?, contributing"),
    "prevention": phrases(r"^actions?(?! taken), ^tickets?"),
}
# How far a sentence in each place is believed when it sounds like a task's answer.
_TRUST: dict[Task, dict[Place, float]] = {
    "root_cause": {
        "root_cause": 1.2, "summary": 1, "prose": 0.85, "mitigation": 0.95, "diagnosis": 0.8,
        "aside": 0.8, "timeline": 0.65, "impact": 0.5, "lessons": 0.45, "title": 0.8,
    },
    "mitigation": {
        "mitigation": 1.2, "summary": 1, "root_cause": 0.7, "timeline": 0.7, "prose": 0.7,
    },
}  # fmt: skip
_MOMENT = (
    r"(?:\d{1,5}[-/.]\d\d?[-/.]\d{2,4}T?|\d\d?[:.]\d\d(?::\d\d)?Z?"
    r"|(?i:[ap]\.?m|hh:mm)\b\.?|UTC|[A-Z]{2,3}T\b"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d\d?[a-z]{0,2}\b(?:,? \d{4})?"
    r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]*day)?\b)"
)
_LINE = re.compile(rf"(?m)^(- )?(?:[\[(~]?{_MOMENT}[-–—:,|\]) ]*){{0,8}}(.*)$")
_HEAD = re.compile(r".*(?:\n\n\[.*)?")


@dataclass(frozen=True)
class Statement:
    """A sentence, without a timeline's time. `block` counts the headings above it.

    `lead_in` is the "… because:" above its list, and `following` the next sentence in its block.
    """

    reading: Reading
    place: Place
    block: int
    lead_in: str
    following: str
    opens_list: bool

    @property
    def text(self) -> str:
        return self.reading.sentence.text

    @cached_property
    def is_digression(self) -> bool:
        return bool(wording.RESPONSE.search(self.text) or wording.PLAN.search(self.text))

    @cached_property
    def is_action(self) -> bool:
        tables = (wording.REMEDY, wording.CHANGE, wording.NAMES_FIX)
        is_worded = any(table.search(f"{self.lead_in} {self.text}") for table in tables)
        return is_worded or self.reading.fix >= 0.3

    def span(self, field: Field) -> Span:
        return Span(field, self.reading.sentence.start, self.reading.sentence.end)

    def score(self, task: Task) -> float:
        sounds = self._as_cause if task == "root_cause" else self._as_fix
        return 0 if self.opens_list else sounds * _TRUST[task].get(self.place, 0)

    @cached_property
    def _as_cause(self) -> float:
        text, told = self.text, f"{self.lead_in} {self.text}".strip()
        faults, changes = (
            len({word.lower() for word in table.findall(text)})
            for table in (wording.FAULT, wording.CHANGE)
        )
        explains = wording.EFFECT_FOLLOWS.search(text) or wording.REASON_FOLLOWS.search(text)
        score = (
            0.3 * self.reading.cause
            + 0.2 * self.reading.explanation
            + 0.3 * min(faults, 1)
            + 0.1 * min(faults, 3)
            + 0.1 * min(changes, 2)
            + 0.1 * bool(wording.MECHANISM.search(text))
            + 0.5 * bool(wording.NAMES_CAUSE.search(told))
            + 0.3 * bool(explains)
            + 0.25 * bool(wording.FINDING.search(text) and (faults or changes))
            + 0.35 * bool(wording.BLAMES_PREVIOUS.match(self.following))
            + 0.2 * (self.place == "root_cause")
        )
        doubts = (
            wording.BLAMES_PREVIOUS.match(text) and not faults,
            self.is_digression,
            wording.NAMES_FIX.search(told) or wording.RECOVERY.search(text),
            wording.REMEDY.search(text) and not explains,
            wording.FAILURE.search(text) and wording.OBSERVATION.search(text) and not explains,
        )
        return score * 0.55 ** sum(map(bool, doubts)) * min(len(content_words(text)) / 3, 1)

    @cached_property
    def _as_fix(self) -> float:
        text = self.text
        is_remedy = bool(wording.REMEDY.search(text))
        is_named = bool(wording.NAMES_FIX.search(f"{self.lead_in} {text}"))
        is_action = is_remedy or wording.CHANGE.search(text)
        score = (
            0.4 * self.reading.fix
            + 0.6 * is_named
            + 0.35 * is_remedy
            + 0.35 * bool(is_action and wording.RECOVERY.search(f"{text} {self.following}"))
            + 0.2 * (self.place == "mitigation")
        )
        doubts = (
            self.is_digression,
            wording.NAMES_CAUSE.search(text),
            self._as_cause >= 0.6,
            wording.REASON_FOLLOWS.search(text) and wording.FAILURE.search(text),
            wording.NEGATION.search(text) and not is_action,
        )
        return score * 0.4 ** sum(map(bool, doubts)) * min(len(content_words(text)) / 2, 1)


@lru_cache(maxsize=2)
def statements_in(report: str) -> tuple[Statement, ...]:
    found: list[Statement] = []
    for (block, place), lines in groupby(_lines(report), lambda line: line[0]):
        sentences, lead_ins, lead_in = list[Sentence](), list[str](), ""
        for _, is_bullet, own in lines:
            lead_in = lead_in if is_bullet and place != "timeline" else ""
            sentences += own
            lead_ins += [lead_in] * len(own)
            if own and own[-1].text.endswith(":"):
                lead_in = own[-1].text
        texts = [*(each.text for each in sentences), ""]
        for n, reading in enumerate(read(sentences)):
            is_label = texts[n].endswith(":") and len(texts[n].split()) < 8
            opens_list = is_label or lead_ins[n + 1 : n + 2] == [texts[n]]
            found.append(Statement(reading, place, block, lead_ins[n], texts[n + 1], opens_list))
    return tuple(found)


def _lines(report: str) -> Iterator[tuple[tuple[int, Place], bool, list[Sentence]]]:
    """Each line's block and place, whether it is a bullet, and its sentences."""
    # The text above all headings is a summary. Of the title, only a "due to …" counts.
    block, head = 0, _HEAD.match(report)
    place: Place = "summary"
    if reason := wording.REASON_FOLLOWS.search(report.partition("\n")[0]):
        yield (-1, "title"), False, list(sentences_in(report, reason.start(), reason.endpos))
    for line in _LINE.finditer(report, head.end() if head else 0):
        if line[0].startswith("## "):
            block, place = block + 1, _place_of(line[0])
            continue
        is_timed = place == "timeline" or re.match(r"- \d", line[0])
        first = line.start(2) if is_timed else line.start()
        section = "prose" if place in ("lessons", "timeline", "aside") else place
        own = [replace(s, section=section) for s in sentences_in(report, first, line.end())]
        yield (block, place), bool(line[1]), own


def _place_of(heading: str) -> Place:
    own = (place for place, names in _OWN_HEADINGS.items() if names.search(heading[3:]))
    return next(own, None) or heading_in(heading, True)[0] or "prose"

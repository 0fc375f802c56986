"""An annotator's marks and typed text, and how two annotators' marks compare."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, StringConstraints

from cloudir.errors import BadInputError
from cloudir.records import FIELDS, Finding, Span, Topic, Update

MARKS = (*FIELDS, "leak")
TIMES = ("started_at", "ended_at")
ASPECTS = (*MARKS, *TIMES, "excluded")

YEARS = range(1970, 2200)


def _in_a_possible_year(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment


def _printable(text: str) -> str:
    if found := re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text):
        raise ValueError(f"it has the control character U+{ord(found[0]):04X}")
    return text


LONGEST_TEXT = 20_000
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT),
    AfterValidator(_printable),
]
Moment = Annotated[AwareDatetime, AfterValidator(_in_a_possible_year)]
Remark = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]

_WORD = re.compile(r"\w+")
_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)


class Record(BaseModel):
    """A frozen record that is also read and written as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Report(Record):
    """One revision of an event's main post."""

    source: str
    incident_id: str
    revision: int
    title: str
    url: str | None
    report: str
    started_at: datetime | None
    ended_at: datetime | None
    updates: tuple[Update, ...]

    @property
    def key(self) -> dict[str, object]:
        return self.model_dump(include={"source", "incident_id", "revision"})


class TypedFinding(Record):
    topic: Topic
    text: Text

    @property
    def finding(self) -> Finding:
        return Finding(self.topic, self.text)


class Typed(Record):
    """The parts of a case that a person gave as text. The others follow the marks."""

    symptoms: Text | None = None
    findings: tuple[TypedFinding, ...] | None = None
    root_cause: Text | None = None
    mitigation: Text | None = None


class Work(Record):
    """The times are corrections: None leaves the vendor's. `released` overrules a hold."""

    spans: tuple[Span, ...] = ()
    started_at: Moment | None = None
    ended_at: Moment | None = None
    excluded: Remark | None = None
    released: bool = False
    typed: Typed = Typed()


def checked(work: Work, report: Report) -> Work:
    """The work in its one canonical form, or an error if it does not fit the report."""
    for span in work.spans:
        if not 0 <= span.start < span.end <= len(report.report):
            raise BadInputError(
                f"The {span.field} span from {span.start} to {span.end} is not inside the report, "
                f"which has {len(report.report)} characters. Undo it, and mark the text again."
            )
    start, end = (_time(work, report, name) for name in TIMES)
    if start and end and end < start:
        raise BadInputError("The incident would end before it starts. Correct the times.")
    return canonical(work, report)


def canonical(work: Work, report: Report) -> Work:
    as_reported = {name: None for name in TIMES if getattr(work, name) == getattr(report, name)}
    return work.model_copy(update={"spans": tidy(work.spans, report.report)} | as_reported)


def tidy(spans: Iterable[Span], text: str) -> tuple[Span, ...]:
    """In order, with a field's overlaps merged, and no space at a span's ends."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.field, span.start)):
        if merged and merged[-1].field == span.field and span.start < merged[-1].end:
            last = merged.pop()
            span = Span(span.field, last.start, max(last.end, span.end))
        merged.append(span)
    pieces = (
        Span(span.field, *trimmed.span())
        for span in merged
        if (trimmed := _TRIMMED.search(text, span.start, span.end))
    )
    return tuple(sorted(pieces, key=lambda span: (span.start, span.field)))


def differences(first: Work, second: Work, report: Report) -> list[str]:
    """The aspects that differ. Wording counts, not place: vendors repeat their sentences."""
    if first.excluded and second.excluded:
        return []
    return [
        aspect
        for aspect in (*ASPECTS, "released")
        if _comparable(first, report, aspect) != _comparable(second, report, aspect)
    ]


def ratings(first: Work, second: Work, report: Report) -> Iterator[tuple[str, str, str, int]]:
    """The cells of each aspect's confusion table: aspect, one rating, the other, and a count."""
    yield "excluded", str(bool(first.excluded)), str(bool(second.excluded)), 1
    if first.excluded or second.excluded:
        return
    for name in TIMES:
        yield name, str(_time(first, report, name)), str(_time(second, report, name)), 1
    starts = [word.start() for word in _WORD.finditer(report.report)]
    for mark in MARKS:
        ones, others = (_marked_places(work, mark, starts) for work in (first, second))
        cells = Counter((word in ones, word in others) for word in range(len(starts)))
        yield from ((mark, str(one), str(other), count) for (one, other), count in cells.items())


def _marked_places(work: Work, mark: str, starts: list[int]) -> set[int]:
    return {
        word
        for span in work.spans
        if span.field == mark
        for word in range(bisect_left(starts, span.start), bisect_left(starts, span.end))
    }


def _time(work: Work, report: Report, name: str) -> datetime | None:
    moment: datetime | None = getattr(work, name) or getattr(report, name)
    return moment and moment.astimezone(UTC)


def _comparable(work: Work, report: Report, aspect: str) -> object:
    if aspect in ("excluded", "released"):
        return bool(getattr(work, aspect))
    if aspect in TIMES:
        return _time(work, report, aspect)
    return marked_words(work, report, aspect)


def marked_words(work: Work, report: Report, field: str) -> list[str]:
    marked = (report.report[span.start : span.end] for span in work.spans if span.field == field)
    return words_in(" ".join(marked))


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())

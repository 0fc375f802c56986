"""An annotator's marks on a report, and how two annotators' marks compare."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, StringConstraints

from cloudir.errors import BadInputError
from cloudir.labelling.excerpts import marked_case, released
from cloudir.records import FIELDS, Label, Span, Tier, Update, texts_of

MARKS = (*FIELDS, "leak")
TIMES = ("started_at", "ended_at")
ASPECTS = (*MARKS, *TIMES, "excluded")

YEARS = range(1970, 2200)


def _in_a_possible_year(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment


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


class Work(Record):
    """The times are corrections: None leaves the vendor's. `released` overrules a hold."""

    spans: tuple[Span, ...] = ()
    started_at: Moment | None = None
    ended_at: Moment | None = None
    excluded: Remark | None = None
    released: bool = False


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
    return Work(
        spans=tidy(work.spans, report.report),
        started_at=None if start == report.started_at else start,
        ended_at=None if end == report.ended_at else end,
        excluded=work.excluded,
        released=work.released,
    )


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


def label_of(work: Work, report: Report, tier: Tier, author: str) -> Label:
    case = marked_case(report.report, work.spans)
    return Label(
        source=report.source,
        incident_id=report.incident_id,
        revision=report.revision,
        tier=tier,
        author=author,
        case=released(case) if work.released else case,
        texts=texts_of(report.report, work.spans),
        spans=work.spans,
        is_released=work.released,
        excluded=work.excluded,
        started_at=work.started_at,
        ended_at=work.ended_at,
    )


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
        ones, others = (_marked_words(work, mark, starts) for work in (first, second))
        cells = Counter((word in ones, word in others) for word in range(len(starts)))
        yield from ((mark, str(one), str(other), count) for (one, other), count in cells.items())


def _marked_words(work: Work, mark: str, starts: list[int]) -> set[int]:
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
    marked = (report.report[span.start : span.end] for span in work.spans if span.field == aspect)
    return _WORD.findall(" ".join(marked).casefold())

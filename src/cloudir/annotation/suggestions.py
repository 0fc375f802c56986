"""The case in force, as an annotator is shown it."""

from collections.abc import Iterator
from datetime import datetime

from cloudir.annotation.work import Report, Work, canonical
from cloudir.annotation.writing import Finished
from cloudir.dataset.items import case_in_force
from cloudir.records import Span, Tier
from cloudir.store.session import Session


class Suggestion(Finished):
    """`as_of` is when the newest of the labels that it is made of was stored."""

    tier: Tier = "auto"
    author: str = ""
    as_of: datetime | None = None

    @property
    def is_by_people(self) -> bool:
        return self.tier in ("single", "consensus")


class _Standing(Finished):
    tier: Tier
    author: str
    labelled_at: datetime
    report: str


def load_suggestion(session: Session, report: Report, event_id: str) -> Suggestion:
    """What would be in force if no annotator had worked on this text."""
    labels = session.records(
        _Standing, "annotation.standing", **report.key, event_id=event_id, report=report.report
    )
    if not labels:
        return Suggestion()
    best, *others = labels
    spans, texts = list(_spans_in(report, best)), best.texts
    is_partial = best.case.symptoms is None or not (best.case.root_cause and best.case.mitigation)
    if others and is_partial and not best.work.spans:
        # It borrows the paper's fields, as in the view `labels`, and so their marks.
        spans = [span for span in _spans_in(report, others[0]) if span.field not in texts]
        texts = {**others[0].texts, **texts}
    return Suggestion(
        work=canonical(Work(**best.work.model_dump(exclude={"spans"}), spans=tuple(spans)), report),
        case=case_in_force([each.case for each in labels]),
        texts=texts,
        tier=best.tier,
        author=best.author,
        as_of=max(each.labelled_at for each in labels),
    )


def _spans_in(report: Report, label: _Standing) -> Iterator[Span]:
    """Marks on an earlier revision go to where their words are now, if they still are there."""
    for span in label.work.spans:
        words = label.report[span.start : span.end]
        if report.report.startswith(words, span.start):
            yield span
        elif (start := report.report.rfind(words)) >= 0:
            yield Span(span.field, start, start + len(words))

"""What a person is given: a report to label or to settle, or a model's answer to judge."""

from typing import Literal

from cloudir.annotation.work import Record, Remark, Report, Work, tidy
from cloudir.records import Span, Task, Verdict
from cloudir.store.session import Session

Job = Literal["annotate", "adjudicate", "review"]


class OpenCase(Record):
    """A row of the queue. `incident_id` and `revision` name the event's account."""

    subject: str
    source: str
    event_id: str
    incident_id: str
    revision: int
    annotators: tuple[str, ...]
    first_reason: str
    reason: str


class Opinion(Record):
    annotator: str
    is_blank: bool
    work: Work


class Case(Record):
    """All that a page needs. Only an adjudication has `opinions`."""

    entry: OpenCase
    report: Report
    automatic: Work
    is_blank: bool
    earlier_report: str | None
    opinions: tuple[Opinion, ...]

    @property
    def subject(self) -> str:
        return self.entry.subject


class ReviewCase(Record):
    """An answer to judge. It does not hold the model's name, so no page can show it."""

    source: str
    task: Task
    version: str
    input: str
    reference: str
    answer_hash: str
    answer: str

    @property
    def subject(self) -> str:
        return f"{self.version}/{self.answer_hash}"


class Judgement(Record):
    verdict: Verdict
    reason: Remark | None = None


def load_case(session: Session, entry: OpenCase, job: Job, blank_share: float) -> Case:
    key = entry.model_dump(include={"source", "incident_id", "revision"})
    [report] = session.records(Report, "annotation.report", **key)
    [spans] = session.values("annotation.automatic_spans", **key) or [None]
    opinions, earlier = [], []
    if entry.annotators:
        opinions = session.records(Opinion, "annotation.opinions", subject=entry.subject)
    if entry.first_reason == "revised":
        event = {"source": entry.source, "event_id": entry.event_id}
        earlier = session.values("annotation.earlier_report", **event, report=report.report)
    return Case(
        entry=entry,
        report=report,
        automatic=Work(spans=tidy((Span(**span) for span in spans or ()), report.report)),
        # Both opinions must be made alike, even if the share was changed between them.
        is_blank=opinions[0].is_blank if opinions else _lot(entry.subject) < blank_share,
        earlier_report=earlier[0] if earlier else None,
        opinions=tuple(opinions[:2]) if job == "adjudicate" else (),
    )


def _lot(subject: str) -> float:
    """The hash as a number from 0 to 1."""
    return int(subject, 16) / (1 << 4 * len(subject))

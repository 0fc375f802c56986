"""What a person has submitted, so that they can find it and correct it."""

from collections.abc import Iterable
from datetime import datetime

from cloudir.annotation.cases import (
    Activity,
    Judgement,
    OpenCase,
    Opinion,
    ReportToLabel,
    ReviewCase,
    load_case,
)
from cloudir.annotation.in_progress import Assignment, StaleError
from cloudir.annotation.work import Record, Work
from cloudir.annotation.writing import text_of
from cloudir.records import Verdict
from cloudir.store.session import Session


class UnavailableError(StaleError):
    """It has one message, so that nobody learns from it what a private source holds."""

    def __init__(self) -> None:
        super().__init__(
            "That report or answer is no longer in the store, or its source is private and does "
            "not name you. Reload the page to go on."
        )


class Submission(Record):
    """`excerpt` is the root cause or, for a verdict, the answer that was judged."""

    activity: Activity
    subject: str
    submitted_at: datetime
    title: str
    excerpt: str | None
    verdict: Verdict | None = None
    remark: str | None = None


def submissions_of(
    session: Session, annotator: str, unstored: Iterable[Assignment], sources: set[str]
) -> list[Submission]:
    """The latest on each case of these sources, newest first."""
    stored = session.records(
        Submission, "annotation.submissions", annotator=annotator, sources=list(sources)
    )
    waiting = (_summary(each) for each in unstored if each.case.source in sources)
    stored.sort(key=lambda each: each.submitted_at)
    latest: dict[tuple[Activity, str], Submission] = {}
    for each in reversed([*stored, *waiting]):
        latest.setdefault((each.activity, each.subject), each)
    return list(latest.values())


def load_again(
    session: Session, activity: Activity, annotator: str, subject: str, blank_share: float
) -> tuple[ReportToLabel | ReviewCase, Work | Judgement | None]:
    """A case that need no longer be queued, and what the person submitted for it, if anything."""
    if activity in ("review", "contested"):
        for row in session.rows("annotation.reviewed", subject=subject, annotator=annotator):
            judgement = Judgement(verdict=row.pop("verdict"), reason=row.pop("reason"))
            return ReviewCase(**row), judgement
    for entry in session.records(OpenCase, "annotation.case", subject=subject):
        if activity == "annotate" or (activity == "adjudicate" and len(entry.annotators) > 1):
            name = "annotation.opinions" if activity == "annotate" else "annotation.decisions"
            given = session.records(Opinion, name, subject=subject)
            own = next((each for each in given if each.annotator == annotator), None)
            case = load_case(session, entry, activity, annotator, blank_share)
            return case.model_copy(update={"own": own}), own.work if own else None
    raise UnavailableError


def _summary(assignment: Assignment) -> Submission:
    case, work = assignment.case, assignment.work
    known = {"activity": assignment.activity, "subject": case.subject}
    told: dict[str, object] = {"submitted_at": assignment.touched_at}
    if isinstance(case, ReportToLabel) and isinstance(work, Work):
        cause = text_of(case.finish(work).case)
        told |= {"title": case.report.title, "excerpt": cause, "remark": work.excluded}
    elif isinstance(case, ReviewCase) and isinstance(work, Judgement):
        told |= {"title": case.input.partition("\n")[0], "excerpt": case.answer}
        told |= {"verdict": work.verdict, "remark": work.reason}
    return Submission.model_validate(known | told)

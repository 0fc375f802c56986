"""Save closed assignments in the store. Saving one twice, as after a crash, changes nothing."""

from collections.abc import Iterable

from cloudir.annotation.cases import Case, Judgement, Opinion, ReviewCase
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import ASPECTS, Work, differences, label_of, ratings
from cloudir.store.appends import append_labels
from cloudir.store.live import Store
from cloudir.store.session import Session


def store_submissions(store: Store, assignments: Iterable[Assignment]) -> None:
    with store.transaction() as session:
        for each in sorted(assignments, key=lambda each: each.touched_at):
            match each.state, each.activity, each.case, each.work:
                case "skipped", activity, case, _:
                    skip = {"job": activity, "subject": case.subject, "annotator": each.annotator}
                    session.append("skips", [skip])
                case _, "annotate", Case() as case, Work() as work:
                    _store_opinion(session, each, case, work)
                case _, "adjudicate", Case() as case, Work() as work:
                    _store_decision(session, each.annotator, case, work)
                case _, "review", ReviewCase() as question, Judgement() as judgement:
                    answer = question.model_dump(include={"version", "answer_hash"})
                    judge = {"author": each.annotator}
                    session.append("reviews", [answer | judge | judgement.model_dump()])


def _store_opinion(session: Session, assignment: Assignment, case: Case, work: Work) -> None:
    annotator, report = assignment.annotator, case.report
    earlier = session.records(Opinion, "annotation.opinions", subject=case.subject)
    if annotator in (opinion.annotator for opinion in earlier):
        return
    label = label_of(work, report, "single", annotator)
    append_labels(session, [label])
    changed = differences(work, case.automatic, report)
    shared = {"subject": case.subject, "source": report.source, "is_blank": case.is_blank}
    annotation = {
        "annotator": annotator,
        "label_id": label.label_id,
        "reason": case.entry.first_reason,
        "changes": [{"field": aspect, "changed": aspect in changed} for aspect in ASPECTS],
        "submitted_at": assignment.touched_at,
    }
    session.append("annotations", [shared | annotation])
    if len(earlier) == 1:
        columns = "field", "by_first", "by_second", "units"
        cells = ratings(earlier[0].work, work, report)
        session.append("ratings", (shared | dict(zip(columns, c, strict=True)) for c in cells))
    agreeing = next((each for each in earlier if not differences(each.work, work, report)), None)
    if agreeing and not _consensus(session, case):
        authors = f"{agreeing.annotator} + {annotator}"
        append_labels(session, [label_of(agreeing.work, report, "consensus", authors)])


def _store_decision(session: Session, annotator: str, case: Case, work: Work) -> None:
    parties = [opinion.annotator for opinion in case.opinions]
    author = " + ".join(parties) if annotator in parties else annotator
    decision = label_of(work, case.report, "consensus", author)
    # A decision that comes after another, on a lease that ran out, is kept but overturns nothing.
    if set(_consensus(session, case)) - {decision.label_id}:
        decision = label_of(work, case.report, "single", annotator)
    append_labels(session, [decision])


def _consensus(session: Session, case: Case) -> list[str]:
    key = case.report.model_dump(include={"source", "incident_id", "revision"})
    return session.values("annotation.consensus", **key)

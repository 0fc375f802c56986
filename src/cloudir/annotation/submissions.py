"""Save closed assignments in the store. Saving one twice, as after a crash, changes nothing."""

from collections.abc import Iterable

from cloudir.annotation.cases import Judgement, Opinion, ReportToLabel, ReviewCase
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import ASPECTS, Work, differences, ratings
from cloudir.annotation.writing import Finished, disputes, whole
from cloudir.records import Tier
from cloudir.store.appends import append_labels
from cloudir.store.live import Store
from cloudir.store.session import Session


def store_submissions(store: Store, assignments: Iterable[Assignment]) -> None:
    """`assignments` are oldest first, since a later one may correct an earlier."""
    with store.transaction() as session:
        for each in assignments:
            session.advance()
            match each.state, each.activity, each.case, each.work:
                case "skipped", activity, case, _ if not each.is_correction:
                    skip = {"job": activity, "subject": case.subject, "annotator": each.annotator}
                    session.append("skips", [skip])
                case "submitted", "annotate", ReportToLabel() as case, Work() as work:
                    _store_opinion(session, each, case, work)
                case "submitted", "adjudicate", ReportToLabel() as case, Work() as work:
                    _store_decision(session, each, case, work)
                case "submitted", activity, ReviewCase() as question, Judgement() as judgement:
                    row = question.model_dump(include={"version", "answer_hash"})
                    row |= {"author": each.annotator, "is_sampled": activity == "review"}
                    session.replace("reviews", [row | judgement.model_dump()])


def _store_opinion(
    session: Session, assignment: Assignment, case: ReportToLabel, work: Work
) -> None:
    annotator, report = assignment.annotator, case.report
    opinions = session.records(Opinion, "annotation.opinions", subject=case.subject)
    own = next((each for each in opinions if each.annotator == annotator), None)
    finished = case.finish(work)
    if own and whole(own, report) == finished:
        return
    _withdraw(session, case, annotator)
    changed = differences(work, case.suggestion.work, report)
    shared = {"subject": case.subject, "source": report.source, "is_blank": case.is_blank}
    annotation = {
        "annotator": annotator,
        "label_id": _add_label(session, case, finished, "single", annotator),
        "reason": case.entry.first_reason,
        "changes": [{"field": aspect, "changed": aspect in changed} for aspect in ASPECTS],
        "submitted_at": own.submitted_at if own else session.now,
    }
    session.replace("annotations", [shared | annotation])
    # A later correction leaves the ratings alone: its author may have seen the other's marks.
    if len(opinions) == 1 and not own:
        columns = "field", "by_first", "by_second", "units"
        cells = ratings(opinions[0].work, work, report)
        session.append("ratings", (shared | dict(zip(columns, c, strict=True)) for c in cells))
    if not _keep_unseen(session, case):
        _agree(session, case, annotator, finished, opinions)


def _keep_unseen(session: Session, case: ReportToLabel) -> bool:
    """Keep in force a sheet's or a table's label that came too late for this person to see it."""
    if not (seen_at := case.suggestion.as_of):
        return False
    if case.own and case.own.submitted_at:
        seen_at = min(seen_at, case.own.submitted_at)
    key = {"source": case.source, "incident_id": case.report.incident_id, "seen_at": seen_at}
    unseen = session.values("annotation.unseen", **key)
    if unseen:
        session.execute("labelling.renew", labels=unseen, now=session.advance())
    return bool(unseen)


def _store_decision(
    session: Session, assignment: Assignment, case: ReportToLabel, work: Work
) -> None:
    annotator = assignment.annotator
    decisions = session.records(Opinion, "annotation.decisions", subject=case.subject)
    own = next((each for each in decisions if each.annotator == annotator), None)
    if own and own.submitted_at == assignment.touched_at:
        return
    _withdraw(session, case, annotator)
    is_party = annotator in case.parties
    # A decision that comes after another's, on a lease that ran out, overturns nothing.
    tier: Tier = "single" if is_party or _has_consensus(session, case) else "consensus"
    row = {"subject": case.subject, "annotator": annotator, "submitted_at": assignment.touched_at}
    finished = case.finish(work)
    label_id = _add_label(session, case, finished, tier, annotator)
    session.append("decisions", [row | {"label_id": label_id}])
    if is_party:
        _agree(session, case, annotator, finished, decisions)


def _agree(
    session: Session, case: ReportToLabel, annotator: str, own: Finished, others: list[Opinion]
) -> None:
    """Make a consensus, if there is none and another person gave the same."""
    for other in others:
        is_alike = other.annotator != annotator and not disputes(other, own, case.report)
        if is_alike and not _has_consensus(session, case):
            authors = f"{other.annotator} + {annotator}"
            _add_label(session, case, whole(other, case.report), "consensus", authors)


def _add_label(
    session: Session, case: ReportToLabel, finished: Finished, tier: Tier, author: str
) -> str:
    label = finished.label(case.report, tier, author)
    append_labels(session, [label])
    return label.label_id


def _withdraw(session: Session, case: ReportToLabel, annotator: str) -> None:
    """What a person submits takes the place of all that they said of this text before."""
    session.execute("annotation.withdraw_labels", **case.report.key, annotator=annotator)
    session.execute("annotation.withdraw_decision", subject=case.subject, annotator=annotator)


def _has_consensus(session: Session, case: ReportToLabel) -> bool:
    return bool(session.values("annotation.consensus", **case.report.key))

"""Save closed assignments in the store. Saving one twice, as after a crash, changes nothing."""

from collections.abc import Iterable

from cloudir.annotation.cases import Case, Judgement, Opinion, ReviewCase
from cloudir.annotation.in_progress import Assignment
from cloudir.annotation.work import ASPECTS, Work, differences, label_of, ratings
from cloudir.records import Tier
from cloudir.store.appends import append_labels
from cloudir.store.live import Store
from cloudir.store.session import Session


def store_submissions(store: Store, assignments: Iterable[Assignment]) -> None:
    """`assignments` are oldest first, since a later one may correct an earlier."""
    with store.transaction() as session:
        for each in assignments:
            match each.state, each.activity, each.case, each.work:
                case "skipped", activity, case, _ if not each.is_correction:
                    skip = {"job": activity, "subject": case.subject, "annotator": each.annotator}
                    session.append("skips", [skip])
                case "submitted", "annotate", Case() as case, Work() as work:
                    _store_opinion(session, each, case, work)
                case "submitted", "adjudicate", Case() as case, Work() as work:
                    _store_decision(session, each, case, work)
                case "submitted", activity, ReviewCase() as question, Judgement() as judgement:
                    row = question.model_dump(include={"version", "answer_hash"})
                    row |= {"author": each.annotator, "judged_at": each.touched_at}
                    row |= {"is_sampled": activity == "review"}
                    session.replace("reviews", [row | judgement.model_dump()])


def _store_opinion(session: Session, assignment: Assignment, case: Case, work: Work) -> None:
    annotator, report = assignment.annotator, case.report
    opinions = session.records(Opinion, "annotation.opinions", subject=case.subject)
    own = next((each for each in opinions if each.annotator == annotator), None)
    if own and own.work == work:
        return
    _withdraw(session, case, annotator)
    changed = differences(work, case.automatic, report)
    shared = {"subject": case.subject, "source": report.source, "is_blank": case.is_blank}
    annotation = {
        "annotator": annotator,
        "label_id": _add_label(session, case, work, "single", annotator),
        "reason": case.entry.first_reason,
        "changes": [{"field": aspect, "changed": aspect in changed} for aspect in ASPECTS],
        "submitted_at": own.submitted_at if own else assignment.touched_at,
    }
    session.replace("annotations", [shared | annotation])
    # A later correction leaves the ratings alone: its author may have seen the other's marks.
    if len(opinions) == 1 and not own:
        columns = "field", "by_first", "by_second", "units"
        cells = ratings(opinions[0].work, work, report)
        session.append("ratings", (shared | dict(zip(columns, c, strict=True)) for c in cells))
    _agree(session, case, annotator, work, opinions)


def _store_decision(session: Session, assignment: Assignment, case: Case, work: Work) -> None:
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
    label_id = _add_label(session, case, work, tier, annotator)
    session.append("decisions", [row | {"label_id": label_id}])
    if is_party:
        _agree(session, case, annotator, work, decisions)


def _agree(session: Session, case: Case, annotator: str, work: Work, others: list[Opinion]) -> None:
    """Make a consensus, if there is none and another person gave the same."""
    for other in others:
        is_alike = other.annotator != annotator and not differences(other.work, work, case.report)
        if is_alike and not _has_consensus(session, case):
            _add_label(session, case, other.work, "consensus", f"{other.annotator} + {annotator}")


def _add_label(session: Session, case: Case, work: Work, tier: Tier, author: str) -> str:
    label = label_of(work, case.report, tier, author)
    append_labels(session, [label])
    return label.label_id


def _withdraw(session: Session, case: Case, annotator: str) -> None:
    """What a person submits takes the place of all that they said of this text before."""
    session.execute("annotation.withdraw_labels", **case.report.key, annotator=annotator)
    session.execute("annotation.withdraw_decision", subject=case.subject, annotator=annotator)


def _has_consensus(session: Session, case: Case) -> bool:
    return bool(session.values("annotation.consensus", **case.report.key))

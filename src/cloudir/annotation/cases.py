"""The cases that wait for people: reports to label or adjudicate, and answers to review."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from cloudir.annotation.suggestions import Suggestion, load_suggestion
from cloudir.annotation.work import Record, Remark, Report, Work
from cloudir.annotation.writing import Finished, finish
from cloudir.records import Task, Verdict
from cloudir.settings.labelling import AnnotationSettings
from cloudir.store.session import Session

# "review" is of the random sample, and "contested" of answers on which the scorers disagree.
Activity = Literal["annotate", "adjudicate", "review", "contested"]


class OpenCase(Record):
    """A row of the queue. `incident_id` and `revision` name the event's main post."""

    subject: str
    source: str
    event_id: str
    incident_id: str
    revision: int
    annotators: tuple[str, ...]
    first_reason: str
    reason: str


class Opinion(Finished):
    annotator: str
    is_blank: bool
    submitted_at: datetime | None = None


class ReportToLabel(Record):
    """All that a page needs. Only an adjudication has `opinions`.

    `proposal` is how the other of the two who differ would settle it. `settled_by` are the authors
    of a consensus that this person has no part in, and `own` is what they submitted before.
    """

    entry: OpenCase
    report: Report
    suggestion: Suggestion
    is_blank: bool
    earlier_report: str | None
    opinions: tuple[Opinion, ...]
    proposal: Opinion | None = None
    settled_by: tuple[str, ...] = ()
    own: Opinion | None = None

    @property
    def shown(self) -> list[Finished]:
        """The labels that this person may see, and whose parts their own can keep."""
        suggested = None if self.is_blank or self.opinions else self.suggestion
        return [each for each in (self.own, self.proposal, *self.opinions, suggested) if each]

    def finish(self, work: Work) -> Finished:
        return finish(work, self.report, self.shown)

    @property
    def parties(self) -> list[str]:
        return [opinion.annotator for opinion in self.opinions]

    @property
    def subject(self) -> str:
        return self.entry.subject

    @property
    def source(self) -> str:
        return self.entry.source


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


def load_case(
    session: Session, entry: OpenCase, activity: Activity, annotator: str, blank_share: float
) -> ReportToLabel:
    key = entry.model_dump(include={"source", "incident_id", "revision"})
    [report] = session.records(Report, "annotation.report", **key)
    suggestion = load_suggestion(session, report, entry.event_id)
    opinions, earlier, decisions = [], [], []
    if entry.annotators:
        opinions = session.records(Opinion, "annotation.opinions", subject=entry.subject)
    if activity == "adjudicate" and annotator in entry.annotators[:2]:
        decisions = session.records(Opinion, "annotation.decisions", subject=entry.subject)
    consensus = session.values("annotation.consensus", **key)
    if entry.first_reason == "revised":
        event = {"source": entry.source, "event_id": entry.event_id}
        earlier = session.values("annotation.earlier_report", **event, report=report.report)
    # Both opinions must be made alike, even if the share was changed between them.
    is_blank = opinions[0].is_blank if opinions else _as_fraction(entry.subject) < blank_share
    return ReportToLabel(
        entry=entry,
        report=report,
        suggestion=suggestion,
        is_blank=is_blank and not suggestion.is_by_people,
        earlier_report=earlier[0] if earlier else None,
        opinions=tuple(opinions[:2]) if activity == "adjudicate" else (),
        proposal=next((each for each in decisions if each.annotator != annotator), None),
        settled_by=next((authors for authors in consensus if annotator not in authors), ()),
    )


def _as_fraction(subject: str) -> float:
    """The hash as a number from 0 to 1."""
    return int(subject, 16) / (1 << 4 * len(subject))


@dataclass(frozen=True)
class Queue:
    cases: Sequence[OpenCase]
    reviews: Mapping[Activity, Sequence[ReviewCase]]
    passed_over: frozenset[tuple[Activity, str, str]]
    outdated: Sequence[Mapping[str, str]]  # verdicts on items that have changed since

    def offers(self, activity: Activity, annotator: str) -> list[OpenCase | ReviewCase]:
        """The cases that this person may be given, the most useful first."""
        offers: Sequence[OpenCase | ReviewCase]
        if activity in self.reviews:
            offers = self.reviews[activity]
        elif activity == "adjudicate":
            disputes = (case for case in self.cases if case.reason == "disagreement")
            offers = sorted(disputes, key=lambda case: annotator in case.annotators[:2])
        else:
            offers = [
                case
                for case in self.cases
                if case.reason != "disagreement" and annotator not in case.annotators
            ]
        return [
            each for each in offers if (activity, each.subject, annotator) not in self.passed_over
        ]


def load_queue(
    session: Session, settings: AnnotationSettings, metric: str, least_correct: float
) -> Queue:
    """From the score `least_correct`, the metric counts as calling an answer correct."""
    questions = session.rows(
        "annotation.questions",
        models=list(settings.review_models),
        size=settings.review_incidents,
        seed=settings.review_seed,
        metric=metric,
        least_correct=least_correct,
    )
    reviews: dict[Activity, list[ReviewCase]] = {"review": [], "contested": []}
    for row in questions:
        reviews["review" if row.pop("is_sampled") else "contested"].append(ReviewCase(**row))
    passed_over = session.rows("annotation.passed_over")
    return Queue(
        session.records(OpenCase, "annotation.open_cases"),
        reviews,
        frozenset((row["job"], row["subject"], row["annotator"]) for row in passed_over),
        session.rows("annotation.outdated"),
    )

"""What waits for people, as of one snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass

from cloudir.annotation.cases import Job, OpenCase, ReviewCase
from cloudir.settings.annotation import AnnotationSettings
from cloudir.store.session import Session


@dataclass(frozen=True)
class Queue:
    cases: Sequence[OpenCase]
    questions: Sequence[ReviewCase]
    passed_over: frozenset[tuple[Job, str, str]]

    def offers(self, job: Job, annotator: str) -> list[OpenCase | ReviewCase]:
        """What this person may be given, the most useful first."""
        offers: Sequence[OpenCase | ReviewCase]
        if job == "review":
            offers = self.questions
        elif job == "adjudicate":
            disputes = (case for case in self.cases if case.reason == "disagreement")
            offers = sorted(disputes, key=lambda case: annotator in case.annotators[:2])
        else:
            offers = [
                case
                for case in self.cases
                if case.reason != "disagreement" and annotator not in case.annotators
            ]
        return [each for each in offers if (job, each.subject, annotator) not in self.passed_over]


def load_queue(session: Session, settings: AnnotationSettings) -> Queue:
    questions = session.records(
        ReviewCase,
        "annotation.questions",
        models=list(settings.review_models),
        size=settings.review_incidents,
        seed=settings.review_seed,
    )
    passed_over = session.rows("annotation.passed_over")
    return Queue(
        session.records(OpenCase, "annotation.open_cases"),
        questions,
        frozenset((row["job"], row["subject"], row["annotator"]) for row in passed_over),
    )

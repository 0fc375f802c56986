"""Hand out work and take it back, from the snapshot and the desk alone."""

import secrets
import threading
from datetime import UTC, datetime

from cloudir.annotation.cases import Case, Job, Judgement, OpenCase, ReviewCase, load_case
from cloudir.annotation.in_progress import Assignment, InProgress, StaleError
from cloudir.annotation.queue import load_queue
from cloudir.annotation.submissions import file_assignments
from cloudir.annotation.work import Work, checked
from cloudir.dataset.items import bring_up_to_date
from cloudir.errors import BadInputError
from cloudir.settings import Settings
from cloudir.store.files import SNAPSHOT_NAME
from cloudir.store.live import Store
from cloudir.store.snapshot import reading


class Assignments:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.annotation
        self._store = Store(settings.home)
        self._desk = InProgress(settings.home, self._settings)
        self._at_desk = threading.Lock()
        self._dealing = threading.Lock()  # apart, so that a slow read delays no submission
        self._reload_queue()

    def waiting(self, job: Job, annotator: str) -> int:
        """How many this person could still do, with the one in their hands."""
        return len(self._free(job, annotator))

    def assign(self, job: Job, annotator: str) -> Assignment | None:
        """The person's open assignment, or else a lease on the next thing for them."""
        with self._dealing:
            with self._at_desk:
                for mine in self._desk.own(job, annotator):
                    if mine.state == "open" and (mine.work or not self._desk.has_expired(mine)):
                        return mine
                    if mine.state == "open":
                        self._desk.remove([mine])
            if not (free := self._free(job, annotator)):
                return None
            assignment = Assignment(
                assignment_id=secrets.token_hex(8),
                annotator=annotator,
                job=job,
                case=self._load(free[0], job),
                touched_at=datetime.now(UTC),
            )
            with self._at_desk:
                self._desk.put(assignment)
            return assignment

    def warning(self, assignment: Assignment) -> str | None:
        """What happened to an assignment while the person was away from it."""
        offers = self._queue.offers(assignment.job, assignment.annotator)
        if all(each.subject != assignment.case.subject for each in offers):
            return (
                "This one was revised, or finished by others, after you opened it. Your work "
                "is kept with the text that you saw."
            )
        if self._desk.has_expired(assignment):
            return "Your lease ran out, so someone else may have this one too. Your work is kept."
        return None

    def save_draft(self, assignment_id: str, annotator: str, work: Work) -> Assignment:
        """This also renews the lease."""
        with self._at_desk:
            assignment = self._desk.find(assignment_id, annotator)
            return self._desk.update(assignment, work=_fitted(work, assignment))

    def submit(self, assignment_id: str, annotator: str, work: Work | Judgement) -> str | None:
        """Returns a warning, if there is one. Work on an expired lease is still taken."""
        with self._at_desk:
            assignment = self._desk.find(assignment_id, annotator, or_closed=True)
            work = _fitted(work, assignment)
            if assignment.state == "submitted" and assignment.work == work:
                return "You had already submitted this; it is stored once."
            warning = self.warning(self._desk.find(assignment_id, annotator))
            self._desk.update(assignment, state="submitted", work=work)
            return warning

    def skip(self, assignment_id: str, annotator: str) -> None:
        with self._at_desk:
            self._desk.update(self._desk.find(assignment_id, annotator), state="skipped")

    def take_back(self, job: Job, annotator: str) -> None:
        """Reopen what the person closed a moment ago, in place of what they were given next."""
        with self._dealing, self._at_desk:
            mine = self._desk.own(job, annotator)
            recent = [each for each in mine if self._desk.can_undo(each)]
            if not recent:
                raise StaleError(
                    "There is nothing to undo. A submission can be taken back for "
                    f"{self._settings.undo_seconds:g} seconds."
                )
            self._desk.update(recent[0], state="open")
            self._desk.remove(each for each in mine if each.state == "open" and not each.work)

    def catch_up(self, *, closing: bool = False) -> None:
        """File what can no longer be undone, and follow the snapshot."""
        with self._at_desk:
            due = [each for each in self._desk.closed() if closing or not self._desk.can_undo(each)]
        if due:
            file_assignments(self._store, due)
            bring_up_to_date(self._store)
            self._store.publish()
        elif self._snapshot_stamp() == self._queue_stamp:
            return
        # In this order, so that work is at every moment on the desk or in the queue's record.
        self._reload_queue()
        with self._at_desk:
            self._desk.remove(due)

    def _reload_queue(self) -> None:
        stamp = self._snapshot_stamp()
        with reading(self._store.home) as session:
            self._queue = load_queue(session, self._settings)
        self._queue_stamp = stamp

    def _snapshot_stamp(self) -> int | None:
        snapshot = self._store.home / SNAPSHOT_NAME
        return snapshot.stat().st_mtime_ns if snapshot.exists() else None

    def _free(self, job: Job, annotator: str) -> list[OpenCase | ReviewCase]:
        with self._at_desk:
            taken = self._desk.taken(job, annotator)
        return [each for each in self._queue.offers(job, annotator) if each.subject not in taken]

    def _load(self, entry: OpenCase | ReviewCase, job: Job) -> Case | ReviewCase:
        if isinstance(entry, ReviewCase):
            return entry
        with reading(self._store.home) as session:
            return load_case(session, entry, job, self._settings.blank_share)


def _fitted(work: Work | Judgement, assignment: Assignment) -> Work | Judgement:
    if isinstance(work, Work) != isinstance(assignment.case, Case):
        raise BadInputError(f"That is not what the {assignment.job} page sends. Reload the page.")
    if isinstance(work, Work) and isinstance(assignment.case, Case):
        return checked(work, assignment.case.report)
    return work

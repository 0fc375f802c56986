"""Hand out work and take it back, from the snapshot and the desk alone."""

import secrets
import threading
from datetime import UTC, datetime, timedelta

from cloudir.annotation.cases import Case, Job, Judgement, OpenCase, load_case
from cloudir.annotation.desk import Assignment, Desk
from cloudir.annotation.filing import file_assignments
from cloudir.annotation.queue import load_queue
from cloudir.annotation.work import Work, checked
from cloudir.dataset.items import bring_up_to_date
from cloudir.errors import BadInputError, CloudirError
from cloudir.settings import Settings
from cloudir.store.live import SNAPSHOT_NAME, Store
from cloudir.store.snapshot import reading

_CLOSED = (
    "This page is out of date: its assignment was submitted, skipped or given up, perhaps in "
    "another tab. What was submitted stands, and your marks are still here. Reload to go on."
)


class StaleError(CloudirError):
    """The page speaks of an assignment that has moved on."""


class Workroom:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings.annotation
        self._store = Store(settings.home)
        self._desk = Desk(settings.home)
        self._lease = timedelta(minutes=self._settings.lease_minutes)
        self._undo = timedelta(seconds=self._settings.undo_seconds)
        self._at_desk = threading.RLock()
        self._dealing = threading.Lock()  # apart, so that a slow read delays no submission
        self._reload_queue()

    def waiting(self, job: Job, annotator: str) -> int:
        """How many this person could still do, with the one in their hands."""
        taken = self._taken(job, annotator)
        return sum(each.subject not in taken for each in self._queue.offers(job, annotator))

    def assign(self, job: Job, annotator: str) -> Assignment | None:
        """The person's open assignment, or else a lease on the next thing for them."""
        with self._dealing:
            with self._at_desk:
                for mine in self._own(job, annotator):
                    if mine.state == "open" and (mine.work or not self._has_expired(mine)):
                        return mine
                    if mine.state == "open":
                        self._desk.remove([mine])
            taken = self._taken(job, annotator)
            offers = self._queue.offers(job, annotator)
            if not (offer := next((each for each in offers if each.subject not in taken), None)):
                return None
            assignment = Assignment(
                assignment_id=secrets.token_hex(8),
                annotator=annotator,
                job=job,
                case=self._load(offer, job) if isinstance(offer, OpenCase) else offer,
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
        if self._has_expired(assignment):
            return "Your lease ran out, so someone else may have this one too. Your work is kept."
        return None

    def save_draft(self, assignment_id: str, annotator: str, work: Work) -> Assignment:
        """This also renews the lease."""
        with self._at_desk:
            assignment = self._open(assignment_id, annotator)
            return self._update(assignment, work=_fitted(work, assignment))

    def submit(self, assignment_id: str, annotator: str, work: Work | Judgement) -> str | None:
        """Returns a warning, if there is one. Work on an expired lease is still taken."""
        with self._at_desk:
            assignment = self._find(assignment_id, annotator)
            work = _fitted(work, assignment)
            if assignment.state == "submitted" and assignment.work == work:
                return "You had already submitted this; it is stored once."
            warning = self.warning(self._open(assignment_id, annotator))
            self._update(assignment, state="submitted", work=work)
            return warning

    def skip(self, assignment_id: str, annotator: str) -> None:
        with self._at_desk:
            self._update(self._open(assignment_id, annotator), state="skipped")

    def take_back(self, job: Job, annotator: str) -> None:
        """Reopen what the person closed a moment ago, in place of what they were given next."""
        with self._dealing, self._at_desk:
            mine = self._own(job, annotator)
            recent = [each for each in mine if each.state != "open" and not self._is_final(each)]
            if not recent:
                raise StaleError(
                    "There is nothing to undo. A submission can be taken back for "
                    f"{self._settings.undo_seconds:g} seconds."
                )
            self._update(recent[0], state="open")
            self._desk.remove(each for each in mine if each.state == "open" and not each.work)

    def catch_up(self, *, closing: bool = False) -> bool:
        """File what can no longer be undone, and follow the snapshot. True if there was work."""
        with self._at_desk:
            closed = (each for each in self._desk.assignments.values() if each.state != "open")
            due = [each for each in closed if closing or self._is_final(each)]
        if due:
            file_assignments(self._store, due)
            bring_up_to_date(self._store)
            self._store.publish()
        elif self._snapshot_stamp() == self._queue_stamp:
            return False
        # In this order, so that work is at every moment on the desk or in the queue's record.
        self._reload_queue()
        with self._at_desk:
            self._desk.remove(due)
        return True

    def _reload_queue(self) -> None:
        stamp = self._snapshot_stamp()
        with reading(self._store.home) as session:
            self._queue = load_queue(session, self._settings)
        self._queue_stamp = stamp

    def _snapshot_stamp(self) -> int | None:
        snapshot = self._store.home / SNAPSHOT_NAME
        return snapshot.stat().st_mtime_ns if snapshot.exists() else None

    def _load(self, entry: OpenCase, job: Job) -> Case:
        with reading(self._store.home) as session:
            return load_case(session, entry, job, self._settings.blank_share)

    def _own(self, job: Job, annotator: str) -> list[Assignment]:
        """The latest first."""
        everyones = sorted(self._desk.assignments.values(), key=lambda each: each.touched_at)
        return [each for each in everyones[::-1] if (each.job, each.annotator) == (job, annotator)]

    def _taken(self, job: Job, annotator: str) -> set[str]:
        """The subjects that are leased to others, or wait to be filed."""
        with self._at_desk:
            return {
                each.case.subject
                for each in self._desk.assignments.values()
                if each.state != "open"
                or (self._is_leased(each) and (each.job, each.annotator) != (job, annotator))
            }

    def _is_leased(self, assignment: Assignment) -> bool:
        """A party who only looks at a dispute must not keep a third person from settling it."""
        opinions = assignment.case.opinions if isinstance(assignment.case, Case) else ()
        is_party = any(each.annotator == assignment.annotator for each in opinions)
        return not (self._has_expired(assignment) or (is_party and not assignment.work))

    def _find(self, assignment_id: str, annotator: str) -> Assignment:
        assignment = self._desk.assignments.get(assignment_id)
        if not assignment or assignment.annotator != annotator:
            raise StaleError(_CLOSED)
        return assignment

    def _open(self, assignment_id: str, annotator: str) -> Assignment:
        if (assignment := self._find(assignment_id, annotator)).state != "open":
            raise StaleError(_CLOSED)
        return assignment

    def _update(self, assignment: Assignment, **changes: object) -> Assignment:
        changed = assignment.model_copy(update=changes | {"touched_at": datetime.now(UTC)})
        self._desk.put(changed)
        return changed

    def _has_expired(self, assignment: Assignment) -> bool:
        return datetime.now(UTC) >= assignment.touched_at + self._lease

    def _is_final(self, assignment: Assignment) -> bool:
        return datetime.now(UTC) >= assignment.touched_at + self._undo


def _fitted(work: Work | Judgement, assignment: Assignment) -> Work | Judgement:
    if isinstance(work, Work) != isinstance(assignment.case, Case):
        raise BadInputError(f"That is not what the {assignment.job} page sends. Reload the page.")
    if isinstance(work, Work) and isinstance(assignment.case, Case):
        return checked(work, assignment.case.report)
    return work

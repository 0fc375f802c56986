"""Assign cases to annotators and accept their work, without waiting for the store."""

import secrets
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from cloudir.annotation.annotators import privacy_of_sources, readable_sources
from cloudir.annotation.cases import (
    Activity,
    Judgement,
    OpenCase,
    ReportToLabel,
    ReviewCase,
    load_case,
    load_queue,
)
from cloudir.annotation.history import Submission, UnavailableError, load_again, submissions_of
from cloudir.annotation.in_progress import Assignment, ConflictError, InProgress, StaleError
from cloudir.annotation.submissions import store_submissions
from cloudir.annotation.work import Typed, Work, checked
from cloudir.annotation.writing import faults_in
from cloudir.dataset.items import bring_up_to_date
from cloudir.errors import BadInputError
from cloudir.settings import Settings
from cloudir.store.files import SNAPSHOT_NAME
from cloudir.store.live import Store
from cloudir.store.snapshot import reading


class Assignments:
    def __init__(self, settings: Settings, grading: tuple[str, float]) -> None:
        self._grading = grading
        self._readable = partial(readable_sources, settings)
        self._settings = settings.annotation
        self._store = Store(settings.home)
        self._local = InProgress(settings.home, self._settings)  # not yet in the store
        self._lock = threading.Lock()
        self._assigning = threading.Lock()  # separate, so that a slow read delays no submission
        self._reload_queue()

    def sources(self, annotator: str) -> set[str]:
        """Nothing of any other source may reach this person, not even their own earlier work."""
        return self._readable(self._is_private, annotator)

    def waiting(self, activity: Activity, annotator: str) -> int:
        """How many this person could still do, counting their open one."""
        return len(self._available(activity, annotator))

    def assign(self, activity: Activity, annotator: str, correcting: str = "") -> Assignment | None:
        """The person's open assignment, or else a lease on their next case.

        A correction is given only when its subject is asked for, since it may have been left.
        """
        with self._assigning:
            with self._lock:
                opened = [each for each in self._own(activity, annotator) if each.state == "open"]
                lapsed = [e for e in opened if self._local.has_expired(e) and not e.is_touched]
                self._local.remove(lapsed)
            opened = [each for each in opened if each not in lapsed]
            for mine in opened:
                if mine.is_correction and mine.case.subject == correcting:
                    return mine
            for mine in opened:
                if not mine.is_correction and (kept := self._refreshed(mine)):
                    return kept
            if not (available := self._available(activity, annotator)):
                return None
            return self._open(activity, annotator, self._load(available[0], activity, annotator))

    def reopen(self, activity: Activity, annotator: str, subject: str) -> Assignment:
        """Open a case again, for the person to correct their work."""
        with self._assigning:
            with self._lock:
                mine = [e for e in self._own(activity, annotator) if e.case.subject == subject]
                if mine and mine[0].state == "open" and mine[0].is_touched:
                    return self._local.update(mine[0])
                self._local.remove(each for each in mine if each.state == "open")
            if submitted := [each for each in mine if each.state == "submitted"]:
                case, work = submitted[0].case, submitted[0].work
            else:
                case, work = self._load_again(activity, annotator, subject)
            return self._open(activity, annotator, case, work, is_reopened=True)

    def restore(self, activity: Activity, annotator: str, subject: str) -> Assignment:
        """Open a case for work that was done offline, unless the person has closed it since."""
        with self._assigning:
            with self._lock:
                mine = [e for e in self._own(activity, annotator) if e.case.subject == subject]
                if mine and mine[0].state == "open":
                    return self._local.update(mine[0], is_reopened=True)
            case, work = self._load_again(activity, annotator, subject)
            if mine or work or (activity, subject, annotator) in self._queue.passed_over:
                raise StaleError("You have submitted or skipped that report since, which stands.")
            return self._open(activity, annotator, case, is_reopened=True)

    def submissions(self, annotator: str) -> list[Submission]:
        with self._lock:
            closed = self._local.closed()
        unstored = (e for e in closed if (e.annotator, e.state) == (annotator, "submitted"))
        with reading(self._store.home) as session:
            return submissions_of(session, annotator, unstored, self.sources(annotator))

    def outdated(self, annotator: str) -> set[str]:
        """The subjects of this person's verdicts whose items have changed since."""
        own = (each for each in self._queue.outdated if each["author"] == annotator)
        sources = self.sources(annotator)
        return {each["subject"] for each in own if each["source"] in sources}

    def warning(self, assignment: Assignment) -> str | None:
        """What happened to an assignment while the person was away from it."""
        if assignment.case.subject in self.outdated(assignment.annotator):
            return (
                "This item's reference or input has changed since. Your verdict is kept with the "
                "text that you saw, and counts in no figure."
            )
        if assignment.is_correction:
            return None
        offers = self._queue.offers(assignment.activity, assignment.annotator)
        if all(each.subject != assignment.case.subject for each in offers):
            return (
                "This one was revised, or finished by others, after you opened it. Your work "
                "is kept with the text that you saw."
            )
        if self._local.has_expired(assignment):
            return "Your lease ran out, so someone else may have this one too. Your work is kept."
        return None

    def save_draft(
        self, assignment_id: str, annotator: str, work: Work, stamps: Sequence[str]
    ) -> Assignment:
        """Of `stamps`, the drafts that this may replace, the last becomes its own.

        Saving also renews the lease.
        """
        with self._lock:
            assignment = self._find(assignment_id, annotator)
            checked_work = _checked_for(work, assignment)
            if checked_work == assignment.work:
                return self._local.update(assignment)
            _check_unchanged(assignment, stamps)
            return self._local.update(assignment, work=checked_work, stamp=stamps[-1])

    def submit(
        self, assignment_id: str, annotator: str, work: Work | Judgement, stamps: Sequence[str] = ()
    ) -> str | None:
        """Returns a warning, if there is one. Work on an expired lease is still taken."""
        with self._lock:
            assignment = self._find(assignment_id, annotator, or_closed=True)
            work = _checked_for(work, assignment)
            if assignment.state == "submitted" and assignment.work == work:
                return "You had already submitted this; it is stored once."
            warning = self.warning(self._find(assignment_id, annotator))
            if work != assignment.work:
                _check_unchanged(assignment, stamps)
            if isinstance(work, Work) and isinstance(assignment.case, ReportToLabel):
                _check_typed(work, assignment.case)
            stamp = stamps[-1] if stamps else ""
            self._local.update(assignment, state="submitted", work=work, stamp=stamp)
            return warning

    def skip(self, assignment_id: str, annotator: str, stamps: Sequence[str]) -> None:
        """Skipping a correction leaves the earlier submission as it is."""
        with self._lock:
            assignment = self._find(assignment_id, annotator)
            _check_unchanged(assignment, stamps)
            self._local.update(assignment, state="skipped")

    def undo(self, activity: Activity, annotator: str) -> Assignment:
        """Reopen what the person closed a moment ago, in place of what they were given next."""
        with self._assigning, self._lock:
            mine = self._own(activity, annotator)
            recent = [each for each in mine if self._local.can_undo(each)]
            if not recent:
                raise StaleError(
                    "There is nothing to undo. A submission can be taken back for "
                    f"{self._settings.undo_seconds:g} seconds. Later, correct it under Your work."
                )
            self._local.remove(
                each
                for each in mine
                if each.state == "open"
                and (not each.work or each.case.subject == recent[0].case.subject)
            )
            return self._local.update(recent[0], state="open")

    def sync_with_store(self, *, closing: bool = False) -> None:
        """Store what can no longer be undone, and reload the queue if the snapshot has changed."""
        with self._lock:
            due = [
                each for each in self._local.closed() if closing or not self._local.can_undo(each)
            ]
        if due:
            store_submissions(self._store, due)
            bring_up_to_date(self._store)
            self._store.publish()
        elif self._snapshot_stamp() == self._queue_stamp:
            return
        # Reload before removing, or a finished case could be assigned again in between.
        self._reload_queue()
        with self._lock:
            self._local.remove(due)

    def _reload_queue(self) -> None:
        stamp = self._snapshot_stamp()
        with reading(self._store.home) as session:
            self._is_private = privacy_of_sources(session)
            self._queue = load_queue(session, self._settings, *self._grading)
        self._queue_stamp = stamp

    def _snapshot_stamp(self) -> int | None:
        snapshot = self._store.home / SNAPSHOT_NAME
        return snapshot.stat().st_mtime_ns if snapshot.exists() else None

    def _available(self, activity: Activity, annotator: str) -> list[OpenCase | ReviewCase]:
        with self._lock:
            taken = self._local.taken(activity, annotator)
        offers, sources = self._queue.offers(activity, annotator), self.sources(annotator)
        return [each for each in offers if each.subject not in taken and each.source in sources]

    def _own(self, activity: Activity, annotator: str) -> list[Assignment]:
        own, sources = self._local.own(activity, annotator), self.sources(annotator)
        return [each for each in own if each.case.source in sources]

    def _find(self, assignment_id: str, annotator: str, *, or_closed: bool = False) -> Assignment:
        assignment = self._local.find(assignment_id, annotator, or_closed=or_closed)
        self._check_readable(assignment.case, annotator)
        return assignment

    def _check_readable(self, case: ReportToLabel | ReviewCase, annotator: str) -> None:
        if case.source not in self.sources(annotator):
            raise UnavailableError

    def _open(
        self,
        activity: Activity,
        annotator: str,
        case: ReportToLabel | ReviewCase,
        submitted: Work | Judgement | None = None,
        is_reopened: bool = False,
    ) -> Assignment:
        assignment = Assignment(
            assignment_id=secrets.token_hex(8),
            annotator=annotator,
            activity=activity,
            case=case,
            touched_at=datetime.now(UTC),
            work=submitted,
            is_correction=submitted is not None,
            is_reopened=is_reopened,
        )
        with self._lock:
            return self._local.update(assignment)

    def _refreshed(self, mine: Assignment) -> Assignment | None:
        """The assignment with what has happened since it was given, or None if it has ended."""
        offers = self._queue.offers(mine.activity, mine.annotator)
        entry = next((each for each in offers if each.subject == mine.case.subject), None)
        case = entry and self._load(entry, mine.activity, mine.annotator)
        with self._lock:
            try:
                mine = self._find(mine.assignment_id, mine.annotator)
            except StaleError:  # another tab closed it meanwhile
                return None
            if case == mine.case:
                return mine
            if not mine.is_touched:
                self._local.remove([mine])
            elif isinstance(case, ReportToLabel) and case.proposal:
                return self._local.update(mine, case=case)
            else:
                return mine
        # Under a new id, so that a tab with the old page cannot accept what it has not shown.
        return self._open(mine.activity, mine.annotator, case) if case else None

    def _load_again(
        self, activity: Activity, annotator: str, subject: str
    ) -> tuple[ReportToLabel | ReviewCase, Work | Judgement | None]:
        with reading(self._store.home) as session:
            share = self._settings.blank_share
            case, work = load_again(session, activity, annotator, subject, share)
        self._check_readable(case, annotator)
        return case, work

    def _load(
        self, entry: OpenCase | ReviewCase, activity: Activity, annotator: str
    ) -> ReportToLabel | ReviewCase:
        if isinstance(entry, ReviewCase):
            return entry
        with reading(self._store.home) as session:
            return load_case(session, entry, activity, annotator, self._settings.blank_share)


def _check_unchanged(assignment: Assignment, stamps: Sequence[str]) -> None:
    if assignment.stamp not in ("", *stamps):
        raise ConflictError(assignment)


def _check_typed(work: Work, case: ReportToLabel) -> None:
    """A draft may have such faults, so that nothing typed is lost."""
    if work.typed != Typed() and not work.excluded:
        for fault in faults_in(work.typed, case.finish(work).case, case.shown):
            raise BadInputError(f"Not submitted. {fault}")


def _checked_for(work: Work | Judgement, assignment: Assignment) -> Work | Judgement:
    if isinstance(work, Work) != isinstance(assignment.case, ReportToLabel):
        raise BadInputError(
            f"That is not what the {assignment.activity} page sends. Reload the page."
        )
    if isinstance(work, Work) and isinstance(assignment.case, ReportToLabel):
        return checked(work, assignment.case.report)
    return work

"""Assignments that are not yet in the store, each in its own file in `store/desk/`.

A crawl can hold the store's lock for seconds, and a person should never wait for it. So a
submission is acknowledged once it is on disk here, and `submissions.py` stores it later.
"""

import json
import logging
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from cloudir.annotation.cases import Activity, Judgement, ReportToLabel, ReviewCase
from cloudir.annotation.work import Record, Work
from cloudir.atomic import write_atomically
from cloudir.errors import CloudirError
from cloudir.settings.labelling import AnnotationSettings

log = logging.getLogger(__name__)


class StaleError(CloudirError):
    """The page refers to an assignment that is no longer open."""


class ConflictError(StaleError):
    """Another tab has saved other marks since this one last did."""

    def __init__(self, assignment: "Assignment") -> None:
        super().__init__("Another tab has changed this label. Choose whose marks to keep.")
        self.assignment = assignment


class Assignment(Record):
    """One person's lease on a case, with their draft or, once it is closed, their submission.

    `stamp` names the draft, so that a tab can say which one it means to replace. One that the
    person has reopened, or that has a draft, stays theirs after its lease.
    """

    assignment_id: str
    annotator: str
    activity: Activity
    case: ReportToLabel | ReviewCase
    touched_at: datetime
    state: Literal["open", "submitted", "skipped"] = "open"
    work: Work | Judgement | None = None
    stamp: str = ""
    is_correction: bool = False
    is_reopened: bool = False

    @property
    def is_touched(self) -> bool:
        return bool(self.stamp) if self.is_correction else bool(self.work or self.is_reopened)


class InProgress:
    """Not safe across threads; `Assignments` holds a lock around it."""

    def __init__(self, home: Path, settings: AnnotationSettings) -> None:
        self._lease = timedelta(minutes=settings.lease_minutes)
        self._undo = timedelta(seconds=settings.undo_seconds)
        self._folder = home / "store" / "desk"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._assignments: dict[str, Assignment] = {}
        for path in self._folder.glob("*.json"):
            try:
                self._assignments[path.stem] = Assignment.model_validate(_migrated(path))
            except ValueError:
                log.warning("%s is damaged, and is left out. Correct it or delete it.", path)

    def own(self, activity: Activity, annotator: str) -> list[Assignment]:
        """The latest first."""
        everyones = sorted(self._assignments.values(), key=lambda each: each.touched_at)
        return [
            each
            for each in everyones[::-1]
            if (each.activity, each.annotator) == (activity, annotator)
        ]

    def closed(self) -> list[Assignment]:
        """The oldest first."""
        closed = (each for each in self._assignments.values() if each.state != "open")
        return sorted(closed, key=lambda each: each.touched_at)

    def taken(self, activity: Activity, annotator: str) -> set[str]:
        """The subjects that are leased to others, or wait to be stored."""
        return {
            each.case.subject
            for each in self._assignments.values()
            if each.state == "submitted"
            or (each.state == "skipped" and not each.is_correction)
            or (self._is_leased(each) and (each.activity, each.annotator) != (activity, annotator))
        }

    def find(self, assignment_id: str, annotator: str, *, or_closed: bool = False) -> Assignment:
        found = self._assignments.get(assignment_id)
        if found and found.annotator == annotator and (or_closed or found.state == "open"):
            return found
        raise StaleError(
            "This page is out of date: its lease ran out, or another tab has submitted or skipped "
            "it. Reload to go on. What was submitted stands; otherwise your work here comes back."
        )

    def has_expired(self, assignment: Assignment) -> bool:
        return not _was_touched_within(self._lease, assignment)

    def can_undo(self, assignment: Assignment) -> bool:
        return assignment.state != "open" and _was_touched_within(self._undo, assignment)

    def update(self, assignment: Assignment, **changes: object) -> Assignment:
        """Keep it, touched now. On return, it survives a crash or a power cut."""
        changed = assignment.model_copy(update=changes | {"touched_at": datetime.now(UTC)})
        write_atomically(self._path(changed), changed.model_dump_json().encode())
        self._assignments[changed.assignment_id] = changed
        return changed

    def remove(self, assignments: Iterable[Assignment]) -> None:
        for assignment in assignments:
            self._path(assignment).unlink(missing_ok=True)
            self._assignments.pop(assignment.assignment_id, None)

    def remove_source(self, source: str) -> None:
        self.remove([each for each in self._assignments.values() if each.case.source == source])

    def _is_leased(self, assignment: Assignment) -> bool:
        """A correction holds no lease, nor does one of two who disagree by only looking."""
        case = assignment.case
        is_party = isinstance(case, ReportToLabel) and assignment.annotator in case.parties
        is_free = assignment.is_correction or (is_party and not assignment.work)
        return not (is_free or self.has_expired(assignment))

    def _path(self, assignment: Assignment) -> Path:
        return self._folder / f"{assignment.assignment_id}.json"


def _was_touched_within(period: timedelta, assignment: Assignment) -> bool:
    """Either way, or a clock that is set back would keep a submission out of the store."""
    return abs(datetime.now(UTC) - assignment.touched_at) < period


def _migrated(path: Path) -> object:
    """A file of version 0.1 or 0.2 names the activity `job`, and suggests only marks."""
    fields = json.loads(path.read_bytes())
    match fields:
        case {"job": activity, **rest}:
            fields = rest | {"activity": activity}
    match fields:
        case {"case": {"automatic": marks, **rest}}:
            fields["case"] = rest | {"suggestion": {"work": marks}}
    return fields

"""Work in hand, a file for each assignment, until it is filed in the store.

A crawl can hold the store's lock for seconds, and a person should never wait for it. So a
submission is acknowledged once it is on disk here, and `filing` takes it the rest of the way.
"""

import logging
import os
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from cloudir.annotation.cases import Case, Job, Judgement, ReviewCase
from cloudir.annotation.work import Record, Work
from cloudir.errors import CloudirError
from cloudir.settings.annotation import AnnotationSettings

log = logging.getLogger(__name__)


class StaleError(CloudirError):
    """The page speaks of an assignment that has moved on."""


class Assignment(Record):
    """A lease on a subject, with the person's draft or, once it is closed, their last word."""

    assignment_id: str
    annotator: str
    job: Job
    case: Case | ReviewCase
    touched_at: datetime
    state: Literal["open", "submitted", "skipped"] = "open"
    work: Work | Judgement | None = None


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
                self._assignments[path.stem] = Assignment.model_validate_json(path.read_bytes())
            except ValidationError:
                log.warning("%s is damaged, and is left out. Mend it or delete it.", path)

    def own(self, job: Job, annotator: str) -> list[Assignment]:
        """The latest first."""
        everyones = sorted(self._assignments.values(), key=lambda each: each.touched_at)
        return [each for each in everyones[::-1] if (each.job, each.annotator) == (job, annotator)]

    def closed(self) -> list[Assignment]:
        return [each for each in self._assignments.values() if each.state != "open"]

    def taken(self, job: Job, annotator: str) -> set[str]:
        """The subjects that are leased to others, or wait to be filed."""
        return {
            each.case.subject
            for each in self._assignments.values()
            if each.state != "open"
            or (self._is_leased(each) and (each.job, each.annotator) != (job, annotator))
        }

    def find(self, assignment_id: str, annotator: str, *, or_closed: bool = False) -> Assignment:
        found = self._assignments.get(assignment_id)
        if found and found.annotator == annotator and (or_closed or found.state == "open"):
            return found
        raise StaleError(
            "This page is out of date: its assignment was submitted, skipped or given up, perhaps "
            "in another tab. What was submitted stands, and your marks are still here. "
            "Reload to go on."
        )

    def has_expired(self, assignment: Assignment) -> bool:
        return datetime.now(UTC) >= assignment.touched_at + self._lease

    def can_undo(self, assignment: Assignment) -> bool:
        return assignment.state != "open" and datetime.now(UTC) < assignment.touched_at + self._undo

    def update(self, assignment: Assignment, **changes: object) -> Assignment:
        changed = assignment.model_copy(update=changes | {"touched_at": datetime.now(UTC)})
        self.put(changed)
        return changed

    def put(self, assignment: Assignment) -> None:
        """On return, it survives a crash or a power cut."""
        path = self._path(assignment)
        draft = path.with_suffix(".draft")
        with draft.open("wb") as file:
            file.write(assignment.model_dump_json().encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        if os.name == "posix":  # elsewhere a folder cannot be opened
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._assignments[assignment.assignment_id] = assignment

    def remove(self, assignments: Iterable[Assignment]) -> None:
        for assignment in assignments:
            self._path(assignment).unlink(missing_ok=True)
            self._assignments.pop(assignment.assignment_id, None)

    def _is_leased(self, assignment: Assignment) -> bool:
        """A party who only looks at a dispute must not keep a third person from settling it."""
        opinions = assignment.case.opinions if isinstance(assignment.case, Case) else ()
        is_party = any(each.annotator == assignment.annotator for each in opinions)
        return not (self.has_expired(assignment) or (is_party and not assignment.work))

    def _path(self, assignment: Assignment) -> Path:
        return self._folder / f"{assignment.assignment_id}.json"

"""Work in hand, a file for each assignment, until it is filed in the store.

A crawl can hold the store's lock for seconds, and a person should never wait for it. So a
submission is acknowledged once it is on disk here, and `filing` takes it the rest of the way.
"""

import logging
import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from cloudir.annotation.cases import Case, Job, Judgement, Question
from cloudir.annotation.work import Record, Work

log = logging.getLogger(__name__)


class Assignment(Record):
    """A lease on a subject, with the person's draft or, once it is closed, their last word."""

    assignment_id: str
    annotator: str
    job: Job
    case: Case | Question
    touched_at: datetime
    state: Literal["open", "submitted", "skipped"] = "open"
    work: Work | Judgement | None = None


class Desk:
    """Not safe across threads; `Workroom` holds a lock around it."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "store" / "desk"
        self._folder.mkdir(parents=True, exist_ok=True)
        self.assignments: dict[str, Assignment] = {}
        for path in self._folder.glob("*.json"):
            try:
                self.assignments[path.stem] = Assignment.model_validate_json(path.read_bytes())
            except ValidationError:
                log.warning("%s is damaged, and is left out. Mend it or delete it.", path)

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
        self.assignments[assignment.assignment_id] = assignment

    def remove(self, assignments: Iterable[Assignment]) -> None:
        for assignment in assignments:
            self._path(assignment).unlink(missing_ok=True)
            self.assignments.pop(assignment.assignment_id, None)

    def _path(self, assignment: Assignment) -> Path:
        return self._folder / f"{assignment.assignment_id}.json"

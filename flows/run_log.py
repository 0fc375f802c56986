"""A run's log in the Prefect UI: our lines, its subflows' too, and failures in plain words."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from uuid import UUID

from prefect.exceptions import FailedRun
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run, task_run

from cloudir.errors import CloudirError
from cloudir.flows.forms import in_own_words, is_deployed

# What a step did, for the UI alone: a command prints its results as tables.
results = logging.Logger("cloudir.results")
results.addHandler(logging.NullHandler())


class _ToTheUi(APILogHandler):
    def __init__(self, root_id: UUID) -> None:
        super().__init__()
        self._root_id, self._has_form = str(root_id), is_deployed()

    def emit(self, record: logging.LogRecord) -> None:
        """A subflow's line also goes to its root, whose page shows only that run's own."""
        for run_id in {flow_run.id or self._root_id, self._root_id}:
            line = copy(record)
            line.flow_run_id = run_id
            line.task_run_id = task_run.id if run_id == flow_run.id else None
            super().emit(line)

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        return in_own_words(text) if self._has_form else text


@contextmanager
def copied_to(root_id: UUID) -> Iterator[None]:
    handler, ours = _ToTheUi(root_id), logging.getLogger("cloudir")
    ours.setLevel(logging.INFO)
    for log in (ours, results):
        log.addHandler(handler)
    try:
        yield
    finally:
        for log in (ours, results):
            log.removeHandler(handler)


def _without_reprs(record: logging.LogRecord) -> bool:
    """Prefect logs an error's repr and traceback, which help only if it is not one of ours."""
    error = record.exc_info[1] if record.exc_info else None
    if isinstance(error, FailedRun):  # it repeats what `forms.answered` has logged
        return False
    if isinstance(error, CloudirError):
        record.msg, record.args, record.exc_info = str(error), (), None
    elif ending := re.match(r"Finished in state \w+", str(record.msg)):
        record.msg, record.args = ending[0], ()
        return record.name == "prefect.flow_runs"  # a task's does not name the task
    return True


for _name in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_name).addFilter(_without_reprs)

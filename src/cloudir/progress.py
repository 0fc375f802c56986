"""Progress as log lines, which read the same in a terminal, a journal and the Prefect UI."""

import logging
import time

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 5


class Progress:
    def __init__(self, job: str, total: int) -> None:
        self._job, self._total, self._done = job, total, 0
        self._last_line = time.monotonic()
        if total:
            _log.info("%s: %s to do", job, f"{total:,}")

    def advance(self, count: int = 1) -> None:
        self._done += count
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            _log.info("%s: %s of %s", self._job, f"{self._done:,}", f"{self._total:,}")

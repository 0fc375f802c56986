"""Progress as a bar on a terminal, and as log lines for a journal and the Prefect UI."""

import logging
import sys
import time
from threading import RLock

from tqdm import tqdm

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LINES = 5
_BAR = "{desc}: {n:,} of {total:,} |{bar}| {remaining} left"


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # no thread of its own


_Bar.set_lock(RLock())  # its own would be shared between processes


class Progress:
    def __init__(self, job: str, total: int) -> None:
        self._job, self._total, self._done = job, total, 0
        self._last_line, self._bar = time.monotonic(), None
        if total and sys.stderr.isatty():
            self._bar = _Bar(desc=job, total=total, leave=False, miniters=1, bar_format=_BAR)
        elif total:
            _log.info("%s: %s to do", job, f"{total:,}")

    def advance(self, count: int = 1) -> None:
        self._done += count
        if self._bar is not None:
            self._bar.total = max(self._total, self._done)
            self._bar.update(count)
            if self._done >= self._total:
                self._bar.close()
        elif self._total and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            _log.info("%s: %s of %s", self._job, f"{self._done:,}", f"{self._total:,}")


def write_line(line: str) -> None:
    """To stderr, above the bars."""
    _Bar.write(line, file=sys.stderr)

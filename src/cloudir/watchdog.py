"""A small process that ends all that its owner started, however the owner itself ends.

The owner holds a pipe to the watchdog. Python writes the number of each signal to that pipe, even
while it is busy in a library, and the system closes the pipe even after `kill -9`.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select
from uuid import uuid4

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ALL_DONE = 0
_SECONDS_FOR_OWNER, _SECONDS_FOR_CHILDREN = 9, 3


@contextmanager
def watchdog(always: bool = False) -> Iterator[None]:
    """It acts after a signal or a kill or, with `always`, however the block ends.

    If the block is interrupted, the watchdog stays until this process has ended.
    """
    # A variable marks the descendants, since they lose their parent and may leave its group.
    mark = f"CLOUDIR_OWNER_{uuid4().hex}"
    reading, writing = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-P", __file__, mark, str(os.getpid())],
        stdin=reading,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.close(reading)
    os.set_blocking(writing, False)
    os.environ[mark] = "1"
    earlier = signal.set_wakeup_fd(writing)

    def dismiss() -> None:
        signal.set_wakeup_fd(earlier)
        del os.environ[mark]
        if not always:
            with suppress(BrokenPipeError):
                os.write(writing, bytes([_ALL_DONE]))
        os.close(writing)
        process.wait()

    try:
        yield
    except Exception:
        dismiss()
        raise
    dismiss()


def _watch(mark: str, owner: int) -> None:
    deadline = None
    while select([0], [], [], deadline and max(0, deadline - time.monotonic()))[0]:
        if not (news := os.read(0, 1)):
            break
        if news[0] in STOP_SIGNALS:
            deadline = deadline or time.monotonic() + _SECONDS_FOR_OWNER
        elif news[0] == _ALL_DONE:
            if not deadline:
                return
            break
    else:
        os.kill(owner, signal.SIGKILL)
    _end_descendants(mark)


def _end_descendants(mark: str) -> None:
    import psutil

    family = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if mark in process.environ():
                # Chromium overwrites its environment, so it is found through its driver.
                family |= {process, *process.children(recursive=True)}
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in family:
            with suppress(psutil.Error):
                process.send_signal(number)
        family = set(psutil.wait_procs(family, timeout=_SECONDS_FOR_CHILDREN)[1])


if __name__ == "__main__":
    _watch(sys.argv[1], int(sys.argv[2]))

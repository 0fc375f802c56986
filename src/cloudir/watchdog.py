"""A small process that ends all that its owner started, however the owner itself ends.

The owner holds a pipe to the watchdog. Python writes the number of each signal to that pipe, even
while it is busy in a library, and the system closes the pipe even after `kill -9`.
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from select import select
from typing import TYPE_CHECKING, Any
from uuid import uuid4

if TYPE_CHECKING:
    import psutil

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ALL_DONE = 0
_SECONDS_FOR_OWNER, _SECONDS_FOR_CHILDREN = 9, 3


@contextmanager
def watchdog(always: bool = False) -> Iterator[None]:
    """Watch all that is started in the block, such as a browser. Only for the main thread.

    It acts after a signal or a kill or, with `always`, however the block ends. If the block is
    interrupted, the watchdog stays until this process has ended.
    """
    watcher, pipe, mark = _start()
    os.environ[mark] = "1"
    earlier = signal.set_wakeup_fd(pipe)

    def dismiss() -> None:
        signal.set_wakeup_fd(earlier)
        del os.environ[mark]
        if not always:
            with suppress(BrokenPipeError):
                os.write(pipe, bytes([_ALL_DONE]))
        os.close(pipe)
        watcher.wait()

    try:
        yield
    except Exception:
        dismiss()
        raise
    dismiss()


@contextmanager
def supervised(
    command: Sequence[str], env: Mapping[str, str] = os.environ, **options: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a server, which Ctrl-C does not reach. It and all that it started end with the block."""
    watcher, pipe, mark = _start()
    server = None
    try:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            env={**env, mark: "1"},
            process_group=watcher.pid,
            **options,
        )
        yield server
    finally:
        os.close(pipe)
        for process in filter(None, (server, watcher)):
            process.wait()


def end(processes: Iterable["psutil.Process"]) -> None:
    """End them and all that they started: SIGTERM first, then SIGKILL."""
    import psutil

    family = set()
    for process in processes:
        with suppress(psutil.Error):
            family |= {process, *process.children(recursive=True)}
    for number in (signal.SIGTERM, signal.SIGKILL):
        for process in family:
            with suppress(psutil.Error):
                process.send_signal(number)
        family = set(psutil.wait_procs(family, timeout=_SECONDS_FOR_CHILDREN)[1])


def _start() -> tuple[subprocess.Popen[bytes], int, str]:
    """The watchdog, the pipe to it, and the variable that marks the processes which it ends."""
    mark = f"CLOUDIR_OWNER_{uuid4().hex}"
    reading, writing = os.pipe()
    watcher = subprocess.Popen(
        [sys.executable, "-P", __file__, mark, str(os.getpid())],
        stdin=reading,
        stdout=subprocess.DEVNULL,
        process_group=0,
    )
    os.close(reading)
    os.set_blocking(writing, False)
    return watcher, writing, mark


def _watch(mark: str, owner: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # an outer watchdog must let this one finish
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
    ended: set[psutil.Process] = set()
    while found := {*_watched(mark)} - ended:  # a process may start another as it is ended
        end(found)
        ended |= found


def _watched(mark: str) -> Iterator["psutil.Process"]:
    """Descendants lose their parent. Some also leave their group, and some overwrite their
    environment, as vLLM's workers do. Chromium may do both, and is found through its driver.
    """
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, ProcessLookupError):
            if os.getpgid(process.pid) == os.getpid() != process.pid or mark in process.environ():
                yield process


if __name__ == "__main__":
    _watch(sys.argv[1], int(sys.argv[2]))

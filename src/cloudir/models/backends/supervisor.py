"""Run a command until standard input closes, then end it and all that it started.

The system closes a pipe even when its owner is killed outright, so no server is left on the GPUs.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from select import select

_SECONDS_TO_LEAVE = 5


def supervise(command: list[str]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
    try:
        while child.poll() is None and not select([sys.stdin], [], [], 0.2)[0]:
            pass
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(_SECONDS_TO_LEAVE)
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


if __name__ == "__main__":
    supervise(sys.argv[1:])

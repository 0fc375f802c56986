"""End a run that was deleted, cancelled or paused in the UI, or whose Prefect server has gone.

Prefect itself stops only a deployment's cancelled run. Any other would go on spending.
"""

import logging
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from threading import Event, Lock, Thread
from typing import NoReturn
from uuid import UUID

import httpx
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.settings import temporary_settings
from prefect.states import Cancelled

from cloudir.flows.crashes import close_run
from cloudir.flows.forms import is_deployed
from cloudir.flows.run_log import copied_to
from cloudir.settings import home_folder
from cloudir.store.files import JOBS
from cloudir.store.health import marker_path

_log = logging.getLogger(__name__)
_SECONDS_BETWEEN_LOOKS, _SECONDS_TO_SAVE = 2, 6
# The home's own server never comes back at once. One in PREFECT_API_URL may be restarting.
_SECONDS_TO_RESTART = 60
_SERVER_HAS_GONE = "The Prefect server has stopped"
_watch: ContextVar["_Watch | None"] = ContextVar("watch", default=None)


@contextmanager
def followed_in_the_ui() -> Iterator[None]:
    """Within a flow: its log goes to the UI, and what is done to its run there stops it."""
    if not flow_run.id:
        yield
        return
    run_id = UUID(flow_run.id)
    with _watching(run_id) as watch:
        watch.runs.append(run_id)
        try:
            yield
        finally:
            # Here, since Prefect would next set the state of a run, or on a server, that is gone.
            if reason := watch.reason or watch.look():
                watch.end(reason)
            watch.runs.pop()


@contextmanager
def _watching(run_id: UUID) -> Iterator["_Watch"]:
    if watch := _watch.get():
        yield watch
        return
    token = _watch.set(watch := _Watch())
    Thread(target=copy_context().run, args=(watch.keep_looking,), daemon=True).start()
    try:
        with copied_to(run_id):
            yield watch
    finally:
        watch.has_ended.set()
        _watch.reset(token)


class _Watch:
    """`runs` are a run and the subflows that it is in, the outermost first."""

    def __init__(self) -> None:
        self.runs: list[UUID] = []
        self.reason: str | None = None
        self.has_ended, self._ending = Event(), Lock()
        self._is_deployed, self._last_seen = is_deployed(), time.monotonic()
        self._patience = _SECONDS_TO_RESTART if os.environ.get("PREFECT_API_URL") else 0

    def keep_looking(self) -> None:
        while not self.has_ended.wait(_SECONDS_BETWEEN_LOOKS):
            with suppress(RuntimeError):  # the run has just ended, and closed its client
                if (reason := self.look()) and not self.has_ended.is_set():
                    self.reason = reason
                    os.kill(os.getpid(), signal.SIGTERM)
                    time.sleep(_SECONDS_TO_SAVE)
                    self.end(reason)

    def look(self) -> str | None:
        """Why the run must stop, if it must."""
        try:
            with temporary_settings({"client.max_retries": 0}):
                client = get_client(sync_client=True)  # the run's own, which is open
                states = [client.read_flow_run(run).state for run in list(self.runs)]
        except ObjectNotFound:
            return "The run was deleted in the Prefect UI"
        except httpx.HTTPError as error:
            is_late = time.monotonic() - self._last_seen > self._patience
            return _SERVER_HAS_GONE if is_late and isinstance(error, httpx.ConnectError) else None
        self._last_seen = time.monotonic()
        if any(state and state.is_paused() for state in states):
            return "A run cannot be paused"
        ours = filter(None, states[1:] if self._is_deployed else states)
        is_cancelled = any(state.is_cancelling() or state.is_cancelled() for state in ours)
        return "The run was cancelled" if is_cancelled else None

    def end(self, reason: str) -> NoReturn:
        """At once, as Prefect's ending would wait minutes for a server. The watchdog clears up."""
        with self._ending:
            message = f"{reason}, so it ends here. What was stored is kept for the next run."
            try:
                _log.error("%s", message)
                if reason != _SERVER_HAS_GONE:  # the operator knows, and needs no alert
                    self._close(message)
            finally:
                os._exit(0 if self._is_deployed else 1)  # a runner would call it crashed

    def _close(self, message: str) -> None:
        for marker in (marker_path(home_folder(), job) for job in JOBS):
            with suppress(OSError):
                if marker.read_text(encoding="utf-8") == str(self.runs[0]):
                    marker.unlink()
        for run in self.runs:
            with suppress(ObjectNotFound):
                close_run(run, Cancelled(message=message))

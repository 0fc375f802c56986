"""How a run is named and locked, and how it goes on after a failure and still ends as failed."""

import errno
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from prefect import Flow, State, Task, get_run_logger
from prefect.logging.handlers import APILogHandler
from prefect.runtime import deployment, flow_run

from cloudir.errors import (
    BadInputError,
    CloudirError,
    PartlyFailedError,
    Problem,
    ProblemKind,
    StoreError,
    describe,
)
from cloudir.errors import raise_if_failed as raise_if_failed
from cloudir.flows.crashes import report_if_killed, running_marker, stopping_if_cancelled
from cloudir.settings import Settings, load_settings
from cloudir.store.files import BusyError, check_nothing_is_lost, check_space, job_lock
from cloudir.store.health import WHOLE_RUN, forget_outcomes, record_outcomes
from cloudir.tasks.alerts import remember_channels, report_stop, send_alerts
from cloudir.watchdog import watchdog

# The outcome of each part of the job that is running, which `exclusive` stores.
_parts: ContextVar[dict[str, list[Problem]] | None] = ContextVar("parts", default=None)
_TO_THE_UI = APILogHandler()


def problems_of(state: State[Any], kind: ProblemKind, subject: str) -> list[Problem]:
    """What a finished task or flow raised, or the problems that it returned."""
    result = state.result(raise_on_failure=False)
    if isinstance(result, StoreError):
        raise result
    if isinstance(result, OSError) and result.errno in (errno.ENOSPC, errno.EDQUOT):
        raise StoreError(f"The disk is full ({result}). What was stored is kept. Make room.")
    if isinstance(result, PartlyFailedError):
        problems = result.problems
    elif isinstance(result, BaseException):
        problems = [Problem(kind, subject, describe(result))]
    else:
        problems = result if isinstance(result, list) else []
    if (parts := _parts.get()) is not None:
        parts.setdefault(subject, []).extend(problems)
    return problems


def attempt(part: Flow[..., Any] | Task[..., Any], *arguments: object) -> list[Problem]:
    """Run a flow or a task, and return its problems, under its name, instead of raising them."""
    state: Any = part(*arguments, return_state=True)
    return problems_of(state, "run", part.name.replace("_", " "))


@contextmanager
def exclusive(settings: Settings, job: str) -> Iterator[None]:
    """Run a job, and store how its parts ended. Two at once would fetch, or pay, twice."""
    home, log = settings.home, logging.getLogger("cloudir")
    log.setLevel(logging.INFO)
    log.addHandler(_TO_THE_UI)
    with job_lock(home, job), stopping_if_cancelled(), ExitStack() as running:
        report_if_killed(home, job)
        check_space(home)
        check_nothing_is_lost(home)
        if _parts.get() is None:  # a subflow lives and dies with its parent
            if deployment.id:
                running.enter_context(watchdog())
            running.enter_context(running_marker(home, job))
        parts: dict[str, list[Problem]] = {}
        running.callback(_parts.reset, _parts.set(parts))
        running.callback(record_outcomes, home, job, parts)
        try:
            yield
        except PartlyFailedError:
            parts[WHOLE_RUN] = []
            raise
        except BadInputError:
            raise
        except Exception as error:
            parts[WHOLE_RUN] = [Problem("run", job, describe(error))]
            raise
        parts[WHOLE_RUN] = []


def run_unattended(job: str, work: Callable[[Settings], list[Problem]]) -> list[Problem]:
    """Do a scheduled job. Whatever goes wrong, from reading the settings on, is sent."""
    try:
        settings = load_settings()
        remember_channels(settings)
        with exclusive(settings, job):
            problems = work(settings)
    except BusyError:
        raise
    except Exception as error:
        if not isinstance(error, CloudirError):
            get_run_logger().exception("The run stopped.")
        raise PartlyFailedError(report_stop(job, error)) from None
    forget_outcomes(settings.home, "serve")  # jobs run, so whatever stopped it has ended
    return raise_if_failed(problems + send_alerts(settings.home, problems))


def named_after(parameter: str, if_empty: str) -> Callable[[], str]:
    """A run name made of the flow's name and a parameter, such as "crawl github, azure"."""

    def name() -> str:
        chosen = ", ".join(flow_run.parameters.get(parameter) or [if_empty])
        return f"{flow_run.flow_name} " + re.sub(r"[/%&<>]", "", chosen)  # Prefect forbids these

    return name

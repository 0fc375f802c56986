"""How a run is named and locked, and how it goes on after a failure and still ends as failed."""

import errno
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, ParamSpec
from uuid import uuid4

from prefect import Flow, get_run_logger
from prefect.runtime import deployment, flow_run

from cloudir.errors import (
    BadInputError,
    CloudirError,
    PartlyFailedError,
    Problem,
    ProblemKind,
    StoreError,
    raise_if_failed,
)
from cloudir.flows.crashes import report_if_killed, running_marker
from cloudir.flows.run_log import results
from cloudir.flows.stopping import followed_in_the_ui
from cloudir.settings import Settings, load_settings
from cloudir.store.files import BusyError, check_nothing_is_lost, check_space, job_lock
from cloudir.store.health import WHOLE_RUN, forget_outcomes, record_outcomes
from cloudir.store.holding import kept_open
from cloudir.tasks.alerts import remember_channels, report_stop, send_alerts
from cloudir.tasks.step import Step, is_recorded, runnable
from cloudir.tasks.workers import new_run
from cloudir.watchdog import watchdog

_log = logging.getLogger(__name__)
# The outcome of each part of the job that is running, which `exclusive` stores.
_parts: ContextVar[dict[str, list[Problem]] | None] = ContextVar("parts", default=None)
_is_unattended = ContextVar("is_unattended", default=False)
_Parameters = ParamSpec("_Parameters")


def problems_of(
    kind: ProblemKind,
    subject: str,
    work: Callable[_Parameters, object],
    /,
    *arguments: _Parameters.args,
    **named: _Parameters.kwargs,
) -> list[Problem]:
    """Do one part of a job, and return the problems that it raised or returned."""
    try:
        result = work(*arguments, **named)
        problems = result if isinstance(result, list) else []
    except StoreError:
        raise
    except PartlyFailedError as error:
        problems = error.problems
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            message = f"The disk is full ({error}). What was stored is kept. Make room."
            raise StoreError(message) from None
        problems = [Problem.of(kind, subject, error)]
    if (parts := _parts.get()) is not None:
        parts.setdefault(subject, []).extend(problems)
    return problems


def attempt(
    part: Flow[_Parameters, Any] | Step[_Parameters, Any],
    /,
    *arguments: _Parameters.args,
    **named: _Parameters.kwargs,
) -> list[Problem]:
    """Run a flow or a step, and return its problems, under its name, instead of raising them."""
    work = part if isinstance(part, Step) else runnable(part)
    return problems_of("run", part.name.replace("_", " "), work, *arguments, **named)


@contextmanager
def exclusive(settings: Settings, job: str) -> Iterator[None]:
    """Run a job, and store how its parts ended. Two at once would fetch, or pay, twice."""
    home, is_outermost = settings.home, _parts.get() is None
    with ExitStack() as running:
        if is_outermost and deployment.id:
            running.enter_context(watchdog())
        running.enter_context(followed_in_the_ui())
        running.enter_context(turn_at(home, job))
        running.enter_context(kept_open())
        report_if_killed(home, job)
        check_space(home)
        check_nothing_is_lost(home)
        if is_outermost:  # a subflow lives and dies with its parent
            running.enter_context(running_marker(home, job))
            running.enter_context(new_run(settings, flow_run.id or str(uuid4())))
        parts: dict[str, list[Problem]] = {}
        running.callback(_parts.reset, _parts.set(parts))
        running.callback(record_outcomes, home, job, parts)
        if is_outermost:
            running.callback(_log_warnings, parts)
        try:
            yield
        except PartlyFailedError:
            parts[WHOLE_RUN] = []
            raise
        except BadInputError:
            raise
        except Exception as error:
            parts[WHOLE_RUN] = [Problem.of("run", job, error)]
            raise
        parts[WHOLE_RUN] = []


def turn_at(home: Path, job: str) -> AbstractContextManager[object]:
    """The job's lock. A command is refused if it is taken; a night or a form's run waits."""
    try:
        return job_lock(home, job)
    except BusyError:
        if not (deployment.id or _is_unattended.get()):
            raise
    _log.info("Waiting for the other %s in this home to end", job)
    return job_lock(home, job, wait_seconds=-1)


def _log_warnings(parts: dict[str, list[Problem]]) -> None:
    for problem in dict.fromkeys(each for part in parts.values() for each in part):
        if not problem.failed:
            results.warning("%s", problem)


def run_unattended(job: str, work: Callable[[Settings], list[Problem]]) -> list[Problem]:
    """Do a scheduled job. Whatever goes wrong, from reading the settings on, is sent."""
    try:
        settings = load_settings()
        remember_channels(settings)
        with exclusive(settings, job), ExitStack() as running:
            running.callback(_is_unattended.reset, _is_unattended.set(True))
            problems = work(settings)
    except BusyError:
        raise
    except Exception as error:
        if not isinstance(error, CloudirError) and is_recorded():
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

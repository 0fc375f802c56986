"""How a run is named and locked, and how it goes on after a failure and still ends as failed."""

import errno
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec
from uuid import uuid4

from prefect import Flow, get_run_logger
from prefect.logging.handlers import APILogHandler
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
from cloudir.flows.crashes import report_if_killed, running_marker, stopping_if_cancelled
from cloudir.settings import Settings, load_settings
from cloudir.store.files import BusyError, check_nothing_is_lost, check_space, job_lock
from cloudir.store.health import WHOLE_RUN, forget_outcomes, record_outcomes
from cloudir.tasks.alerts import remember_channels, report_stop, send_alerts
from cloudir.tasks.step import Step, is_recorded, runnable
from cloudir.tasks.workers import new_run
from cloudir.watchdog import watchdog

# The outcome of each part of the job that is running, which `exclusive` stores.
_parts: ContextVar[dict[str, list[Problem]] | None] = ContextVar("parts", default=None)
_TO_THE_UI = APILogHandler()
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
            running.enter_context(new_run(settings, flow_run.id or str(uuid4())))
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
            parts[WHOLE_RUN] = [Problem.of("run", job, error)]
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

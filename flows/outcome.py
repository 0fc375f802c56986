"""How a run is named and locked, and how it goes on after a failure and still ends as failed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from prefect import Flow, State, Task
from prefect.runtime import flow_run

from cloudir.errors import PartlyFailedError, Problem, ProblemKind, describe
from cloudir.flows.crashes import running_marker
from cloudir.settings import Settings
from cloudir.store.files import job_lock


def problems_of(state: State[Any], kind: ProblemKind, subject: str) -> list[Problem]:
    """What a finished task or flow raised, or the problems that it returned."""
    result = state.result(raise_on_failure=False)
    if isinstance(result, PartlyFailedError):
        return result.problems
    if isinstance(result, BaseException):
        return [Problem(kind, subject, describe(result))]
    return result if isinstance(result, list) else []


def attempt(part: Flow[..., Any] | Task[..., Any], *arguments: object) -> list[Problem]:
    """Run a flow or a task, and return its problems, under its name, instead of raising them."""
    state: Any = part(*arguments, return_state=True)
    return problems_of(state, "run", part.name.replace("_", " "))


def raise_if_failed(problems: list[Problem]) -> list[Problem]:
    """A flow's last line: its warnings or, if anything failed, an error that holds them all."""
    if any(problem.failed for problem in problems):
        raise PartlyFailedError(problems)
    return problems


@contextmanager
def exclusive(settings: Settings, job: str) -> Iterator[None]:
    """Two runs of one job would fetch, or pay for, the same things twice."""
    with job_lock(settings.home, job), running_marker(settings.home, job):
        yield


def named_after(parameter: str, if_empty: str) -> Callable[[], str]:
    """A run name made of the flow's name and a parameter, such as "crawl github, azure"."""

    def name() -> str:
        chosen = ", ".join(flow_run.parameters.get(parameter) or [if_empty])
        return f"{flow_run.flow_name} " + re.sub(r"[/%&<>]", "", chosen)  # Prefect forbids these

    return name

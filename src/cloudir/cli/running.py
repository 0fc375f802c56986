"""Run a flow from the command line."""

from typing import TYPE_CHECKING, ParamSpec

import typer

from cloudir.cli.output import complain
from cloudir.errors import Problem
from cloudir.settings import Settings

if TYPE_CHECKING:
    from cloudir.tasks.step import Launchable

_Parameters = ParamSpec("_Parameters")


def run_flow(
    settings: Settings,
    flow: "Launchable[_Parameters]",
    /,
    *arguments: _Parameters.args,
    **named: _Parameters.kwargs,
) -> list[Problem]:
    """Run a flow, print its problems, and return them."""
    from cloudir.deployments.launch import launch

    problems = launch(settings, flow, *arguments, **named)
    show_problems(problems)
    return problems


def show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        complain("Error" if problem.failed else "Warning", str(problem))


def exit_if_failed(problems: list[Problem]) -> None:
    if any(problem.failed for problem in problems):
        raise typer.Exit(1)

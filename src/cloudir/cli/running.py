"""Run a flow from the command line."""

import typer

from cloudir.cli.output import complain
from cloudir.errors import Problem
from cloudir.settings import Settings


def run_flow(settings: Settings, path: str, /, **parameters: object) -> list[Problem]:
    """Run the flow `MODULE.NAME` of `flows/`, print its problems, and return them."""
    from cloudir.deployments.launch import launch

    problems = launch(settings, path, **parameters)
    show_problems(problems)
    return problems


def show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        complain("Error" if problem.failed else "Warning", str(problem))


def exit_if_failed(problems: list[Problem]) -> None:
    if any(problem.failed for problem in problems):
        raise typer.Exit(1)

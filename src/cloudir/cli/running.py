"""Run a flow from the command line."""

from importlib import import_module

import typer

from cloudir.cli.output import complain, note
from cloudir.errors import PartlyFailedError, Problem
from cloudir.settings import Settings


def run_flow(settings: Settings, path: str, /, **parameters: object) -> list[Problem]:
    """Run the flow `MODULE.NAME` of `flows/`, tell of its problems, and return them."""
    from cloudir.deployments.environment import configure_prefect

    configure_prefect(settings.home)
    from cloudir.deployments.connection import check_connection  # imports Prefect

    check_connection()
    module, _, name = path.rpartition(".")
    note(f"Starting {name.replace('_', ' ')} in {settings.home}")
    try:
        problems: list[Problem] = getattr(import_module(f"cloudir.flows.{module}"), name)(
            **parameters
        )
    except PartlyFailedError as error:
        problems = error.problems
    show_problems(problems)
    return problems


def show_problems(problems: list[Problem]) -> None:
    for problem in problems:
        complain("Error" if problem.failed else "Warning", str(problem))


def exit_if_failed(problems: list[Problem]) -> None:
    if any(problem.failed for problem in problems):
        raise typer.Exit(1)

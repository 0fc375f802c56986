from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from cloudir.analysis.filters import Filters
from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_boards
from cloudir.cli.options import (
    FormatOption,
    LimitOption,
    ModeOption,
    ReleaseOption,
    SampleOption,
    SinceOption,
    SourcesOption,
    TaskOption,
)
from cloudir.cli.output import Format, complain, note, show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.evaluation.selection import Selection, why_nothing_is_selected
from cloudir.records import LIVE
from cloudir.settings import Settings, load_settings


@app.command(rich_help_panel=RUN)
def evaluate(
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Only this model and the baselines; may be repeated."),
    ] = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    sources: SourcesOption = None,
    limit: LimitOption = None,
    sample: SampleOption = None,
    since: SinceOption = None,
    release: ReleaseOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print requests, tokens and dollars; send nothing.")
    ] = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="Stay until the batches have ended; up to a day.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Ask the models what they have not yet answered, and score the answers."""
    settings = load_settings()
    chosen = settings.chosen_models(models)
    selection = Selection(task, mode, tuple(sources or ()), limit, release or LIVE, sample, since)
    if reason := why_nothing_is_selected(settings, selection):
        note(reason)
        if form == "json":
            show_rows([], form)
    elif dry_run:
        _show_costs(settings, chosen, selection, form)
    else:
        options = vars(selection) | {"sources": sources, "release": release}
        problems = run_flow(settings, "evaluate.evaluate", models=models, wait=wait, **options)
        show_boards(settings, form, _boards_of(selection))
        exit_if_failed(problems)


def _boards_of(selection: Selection) -> Filters:
    """On the whole board, a model that was asked only a sample or recent items has no rank."""
    if not (selection.sample or selection.since):
        return Filters(selection.release)
    chosen = {name: value for name, value in vars(selection).items() if name != "limit"}
    return Filters(**chosen)


def _show_costs(
    settings: Settings, names: Iterable[str], selection: Selection, form: Format
) -> None:
    from cloudir.evaluation.cost_estimate import estimate_costs

    estimates = estimate_costs(settings, names, selection)
    show_rows([asdict(each) for each in estimates], form)
    total, budget = sum(each.dollars or 0 for each in estimates), settings.evaluation.budget
    last = "last items of the draw" if selection.sample else "oldest items"
    rest = f", so the {last} would wait for later runs" if total > budget else ""
    note(f"Nothing was sent. This comes to about ${total:.2f}; the budget is ${budget:g}{rest}.")
    for each in estimates:
        if each.dollars is None and each.requests:
            advice = f"Set prices under [models.{each.model}]"
            complain("Warning", f"The budget cannot hold a model with no prices. {advice}.")

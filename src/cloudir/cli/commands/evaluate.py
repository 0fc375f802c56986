from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import (
    FormatOption,
    LimitOption,
    ModeOption,
    ReleaseOption,
    SourcesOption,
    TaskOption,
)
from cloudir.cli.output import Format, complain, note, show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.evaluation.selection import Selection, read_benchmark
from cloudir.records import LIVE
from cloudir.settings import Settings, load_settings
from cloudir.store.live import Store


@app.command(rich_help_panel=RUN)
def evaluate(
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Only this model; may be repeated.")
    ] = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    sources: SourcesOption = None,
    limit: LimitOption = None,
    release: ReleaseOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print requests, tokens and dollars; send nothing.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Ask the models what they have not yet answered, and score the answers."""
    settings = load_settings()
    chosen = settings.chosen_models(models)
    selection = Selection(task, mode, tuple(sources or ()), limit, release or LIVE)
    with Store(settings.home).transaction() as session:
        selection.check(settings, session)
        items = read_benchmark(session, selection.release).items
    if not any(map(selection.covers, items)):
        note(
            "There are no items of this source and task. cloudir status shows what there is."
            if items
            else "There are no items yet. Run cloudir crawl or cloudir import reports first."
        )
        if form == "json":
            show_rows([], form)
    elif dry_run:
        _show_forecast(settings, chosen, selection, form)
    else:
        options = {"task": task, "mode": mode, "sources": sources, "limit": limit}
        problems = run_flow(
            settings, "evaluate.evaluate", models=models, release=release, **options
        )
        show_leaderboard(settings, form, selection.release)
        exit_if_failed(problems)


def _show_forecast(
    settings: Settings, names: Iterable[str], selection: Selection, form: Format
) -> None:
    from cloudir.evaluation.cost_estimate import forecast

    forecasts = forecast(settings, names, selection)
    show_rows([asdict(each) for each in forecasts], form)
    total, budget = sum(each.dollars or 0 for each in forecasts), settings.evaluation.budget
    rest = ", so the oldest items would wait for later runs" if total > budget else ""
    note(f"Nothing was sent. This comes to about ${total:.2f}; the budget is ${budget:g}{rest}.")
    for each in forecasts:
        if each.dollars is None and each.requests:
            advice = f"Set prices under [models.{each.model}]"
            complain("Warning", f"The budget cannot hold a model with no prices. {advice}.")

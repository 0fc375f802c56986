from dataclasses import asdict
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption, takes_filter
from cloudir.cli.output import Format, complain, note, show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.selection import why_nothing_is_chosen
from cloudir.scoring.scorer import JUDGE
from cloudir.settings import Settings, load_settings
from cloudir.settings.section import heading


@app.command(rich_help_panel=RUN)
@takes_filter
def evaluate(
    chosen: ItemFilter,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Only this model and the baselines; may be repeated."),
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Have this model judge the answers, and rank by that."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print requests, tokens and dollars; send nothing.")
    ] = False,
    wait: Annotated[
        bool, typer.Option("--wait", help="Stay until the batches have ended; up to a day.")
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Ask the models what they have not yet answered, and score the answers."""
    from cloudir.scoring.judge import judge_of_run

    settings = load_settings()
    settings.chosen_models(models)
    judge = judge_of_run(settings, judge)
    if reason := why_nothing_is_chosen(settings, chosen):
        note(reason)
        if form == "json":
            show_rows([], form)
    elif dry_run:
        _show_costs(settings, models, judge, chosen, form)
    else:
        from cloudir.flows.evaluate import evaluate as evaluate_flow

        problems = run_flow(
            settings, evaluate_flow, models=models, wait=wait, judge=judge, **vars(chosen)
        )
        scoring = {"judge": judge, "rank_by": JUDGE} if judge else {}
        show_leaderboard(settings, form, chosen, **scoring)
        exit_if_failed(problems)


def _show_costs(
    settings: Settings,
    models: list[str] | None,
    judge: str | None,
    chosen: ItemFilter,
    form: Format,
) -> None:
    from cloudir.evaluation.cost_estimate import estimate_costs
    from cloudir.models.prices import assumption
    from cloudir.scoring.judge_costs import estimate_judging

    estimates = estimate_costs(settings, settings.chosen_models(models), chosen)
    if judge:
        estimates.append(estimate_judging(settings, judge, chosen, models))
        note(f"The last row is for the verdicts of {judge}.")
    show_rows([asdict(each) for each in estimates], form)
    total, budget = sum(each.dollars or 0 for each in estimates), settings.evaluation.budget
    last = "last items of the draw" if chosen.sample else "oldest items"
    rest = f", so the {last} would wait for later runs" if total > budget else ""
    note(f"Nothing was sent. This comes to about ${total:.2f}; the budget is ${budget:g}{rest}.")
    for each in estimates:
        if each.requests and (assumed := assumption(each.model, settings.models[each.model])):
            complain("Warning", assumed)
        elif each.requests and each.dollars is None:
            advice = f"If it costs money, set prices under {heading('models', each.model)}"
            complain("Warning", f"The budget counts no model without a key or prices. {advice}.")

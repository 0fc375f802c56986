from collections import Counter
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption, takes_filter
from cloudir.cli.output import Format, note, reported, show_records, show_rows
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.settings import Settings, load_settings
from cloudir.store.live import Store


@app.command(rich_help_panel=RUN)
@takes_filter
def judge(
    chosen: ItemFilter,
    name: Annotated[
        str | None,
        typer.Argument(metavar="JUDGE", help="The model that judges; scoring.judge if left out."),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Only this model's answers; may be repeated."),
    ] = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Only try the judge on invented cases with known verdicts."),
    ] = False,
    form: FormatOption = "table",
) -> None:
    """Have a model say whether each first-ranked answer is correct."""
    settings = load_settings()
    from cloudir.scoring.judge import chosen_judge

    name = chosen_judge(settings, name, "Run cloudir judge MODEL")
    if check:
        if models or chosen != ItemFilter():
            raise BadInputError("--check has cases of its own. Give it no option but --format.")
        _check(settings, name, form)
        return
    from cloudir.analysis.results import Entrants

    with Store(settings.home).transaction() as session:
        chosen = chosen.or_release(session)
        chosen.check(session, settings)
        Entrants(tuple(models or ())).check(session, settings)
    from cloudir.deployments.launch import launch
    from cloudir.flows.evaluate import score_answers

    with reported(launch(settings, score_answers, chosen=chosen, judge=name, models=models)):
        show_leaderboard(settings.with_scoring(judge=name), form, chosen)


def _check(settings: Settings, name: str, form: Format) -> None:
    from cloudir.scoring import judge_check

    checked = judge_check.check_judge(settings, name)
    cases = Counter(case.kind for case in checked)
    right = Counter(case.kind for case in checked if case.judge_is_right)
    is_fit = judge_check.is_fit(checked)
    fitness = "fit" if is_fit else "not fit"
    finding = f"{name} got {right.total()} of {len(checked)} right, and is {fitness} to judge."
    if form == "table":
        show_rows([{"kind": kind, "right": right[kind], "of": cases[kind]} for kind in cases], form)
        print(finding)
    else:
        show_records(judge_check.CheckedCase, checked, form)
        note(finding)
    if malformed := sum(case.verdict is None for case in checked):
        note(f"It gave no valid verdict on {malformed} of the cases.")
    if judge_check.loses_long_prompts(checked):
        note(
            "It grades short prompts rightly and long ones wrongly, so its server seems to cut the "
            "prompt. Give the server a context of 4,096 tokens or more beside any thinking. Then "
            "give the model's entry a new version, so that it is asked again."
        )
    if not is_fit:
        note(
            f"A judge needs {judge_check.LEAST_RIGHT:.0%}, and every case of the kinds "
            f'"{judge_check.ADDRESSES}" and "{judge_check.LONG}". '
            "--format csv gives each case with the judge's reason."
        )
        raise typer.Exit(1)

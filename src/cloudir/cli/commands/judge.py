from typing import Annotated

import typer

from cloudir.analysis.filters import Filters
from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import (
    FormatOption,
    LimitOption,
    ModeOption,
    ReleaseOption,
    SourcesOption,
    TaskOption,
    check_filters,
)
from cloudir.cli.output import note
from cloudir.cli.running import exit_if_failed, show_problems
from cloudir.errors import BadInputError
from cloudir.records import LIVE
from cloudir.settings import load_settings
from cloudir.store.files import job_lock
from cloudir.store.live import Store


@app.command(rich_help_panel=RUN)
def judge(
    name: Annotated[
        str | None,
        typer.Argument(metavar="JUDGE", help="The model that judges; scoring.judge if left out."),
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="Only this model's answers; may be repeated."),
    ] = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    sources: SourcesOption = None,
    limit: LimitOption = None,
    release: ReleaseOption = None,
    form: FormatOption = "table",
) -> None:
    """Have a model say whether each first-ranked answer is correct."""
    settings = load_settings()
    name = name or settings.scoring.judge
    if not name:
        raise BadInputError(
            'No judge is named. Run cloudir judge MODEL, or set judge = "MODEL" under [scoring].'
        )
    settings.chosen_models([name])
    from cloudir.scoring.judge import Case, judge_cases

    store, filters = Store(settings.home), Filters(release or LIVE, models=tuple(models or ()))
    with job_lock(settings.home, "judge"):
        with store.transaction() as session:
            check_filters(session, settings, filters, sources or ())
            cases = session.records(
                Case,
                "judging.unjudged",
                judge=name,
                release=filters.release,
                models=models or [],
                task=task,
                mode=mode,
                sources=sources or [],
                most=limit,
            )
        sitting = judge_cases(settings, name, cases)
    store.publish()
    show_problems(sitting.problems)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in sitting.verdicts.most_common())
    note(f"New verdicts by {name}: {counts or 'none'}.")
    show_leaderboard(settings, form, filters.release)
    exit_if_failed(sitting.problems)

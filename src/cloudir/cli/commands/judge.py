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
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.errors import BadInputError
from cloudir.records import LIVE
from cloudir.settings import load_settings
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
    from cloudir.models.json_model import language_model

    language_model(settings, name, "judge")
    filters = Filters(release or LIVE, models=tuple(models or ()))
    with Store(settings.home).transaction() as session:
        check_filters(session, settings, filters, sources or ())
    scope = {"models": models, "task": task, "mode": mode, "sources": sources, "limit": limit}
    problems = run_flow(
        settings, "evaluate.score_answers", release=filters.release, judge=name, **scope
    )
    show_leaderboard(settings, form, filters.release)
    exit_if_failed(problems)

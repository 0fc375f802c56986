from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption, ModeOption, SourcesOption, TaskOption
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.settings import check_names, load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=RUN)
def evaluate(
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Only this model; may be repeated.")
    ] = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    sources: SourcesOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Only the newest N items of each task.")
    ] = None,
    form: FormatOption = "table",
) -> None:
    """Ask the models what they have not yet answered, and score the answers."""
    settings = load_settings()
    settings.chosen_models(models)
    with reading(settings.home) as session:
        check_names("source", sources or (), {*settings.sources, *session.values("status.sources")})
    problems = run_flow(
        settings,
        "evaluate.evaluate",
        models=models,
        task=task,
        mode=mode,
        sources=sources,
        limit=limit,
    )
    show_leaderboard(settings, form)
    exit_if_failed(problems)

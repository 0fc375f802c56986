from typing import Annotated

import typer

from cloudir.analysis.leaderboard import board
from cloudir.cli.app import READ, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import Format, note, show_rows
from cloudir.scoring.metrics import METRICS
from cloudir.settings import Settings, check_names, load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=READ)
def leaderboard(
    source: Annotated[str, typer.Option(help="One source's board.")] = "all",
    metric: Annotated[str, typer.Option(help=f"One of {', '.join(METRICS)}.")] = "rouge_l",
    form: FormatOption = "table",
) -> None:
    """Rank the models."""
    check_names("metric", [metric], METRICS)
    show_leaderboard(load_settings(), form, source, metric)


def show_leaderboard(
    settings: Settings, form: Format, source: str = "all", metric: str = "rouge_l"
) -> None:
    with reading(settings.home) as session:
        check_names(
            "source", [source], {"all", *settings.sources, *session.values("status.sources")}
        )
        rows = board(session, source, metric)
    if not rows:
        note("There are no scores yet. Run cloudir refresh, or try cloudir demo.")
    show_rows(rows, form)

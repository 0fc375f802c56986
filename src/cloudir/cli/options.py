"""Options that several commands take."""

from datetime import date
from typing import Annotated

import typer

from cloudir.analysis.filters import BOARD_METRICS
from cloudir.cli.output import Format
from cloudir.records import Mode, Task


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as 2026-03-01.") from None


FormatOption = Annotated[
    Format, typer.Option("--format", help="csv and json give every column, whole.")
]
SourcesOption = Annotated[
    list[str] | None, typer.Option("--source", help="Only this source; may be repeated.")
]
TaskOption = Annotated[Task | None, typer.Option("--task", help="Only this task.")]
ModeOption = Annotated[Mode | None, typer.Option("--mode", help="Only this mode.")]
ReleaseOption = Annotated[
    str | None, typer.Option("--release", help="A frozen release instead of the current data.")
]
ForecastsOption = Annotated[
    bool, typer.Option("--forecasts", help="Resolved forecasts instead of the current items.")
]
LimitOption = Annotated[
    int | None, typer.Option("--limit", min=1, help="Only the newest N items of each task.")
]
SampleOption = Annotated[
    int | None,
    typer.Option(min=1, help="Only N items of each task, drawn at random, the same every time."),
]
MetricOption = Annotated[str | None, typer.Option(help=f"One of {', '.join(BOARD_METRICS)}.")]
ModelsOption = Annotated[
    list[str] | None, typer.Option("--model", help="Only this model; may be repeated.")
]
TiersOption = Annotated[
    list[str] | None,
    typer.Option("--tier", help="Only labels of auto, single or consensus tier; may be repeated."),
]
FailureTypeOption = Annotated[str | None, typer.Option(help="Only this type of failure.")]
SinceOption = Annotated[
    date | None, typer.Option(parser=_day, metavar="DATE", help="Only incidents from this day on.")
]
UntilOption = Annotated[
    date | None, typer.Option(parser=_day, metavar="DATE", help="Only incidents up to this day.")
]
AfterCutoffOption = Annotated[
    bool,
    typer.Option("--after-cutoff", help="Only incidents after every model's training cutoff."),
]

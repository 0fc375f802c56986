"""Options that several commands take."""

from typing import Annotated

import typer

from cloudir.cli.output import Format
from cloudir.records import Mode, Task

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
LimitOption = Annotated[
    int | None, typer.Option("--limit", min=1, help="Only the newest N items of each task.")
]

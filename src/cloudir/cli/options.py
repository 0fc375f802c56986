"""Options that several commands take."""

from collections.abc import Callable
from datetime import date
from functools import update_wrapper
from inspect import Signature, signature
from typing import Annotated, Any, get_args

import typer

from cloudir.cli.output import Format
from cloudir.evaluation.item_filter import ItemFilter, chosen_release
from cloudir.records import Mode, Split, Task, Tier
from cloudir.scoring.metrics import DECLARED

_TIERS = ", ".join(get_args(Tier))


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
SinceOption = Annotated[
    date | None, typer.Option(parser=_day, metavar="DATE", help="Only incidents from this day on.")
]
ReleaseOption = Annotated[
    str | None, typer.Option("--release", help="A frozen release instead of the current data.")
]
MetricOption = Annotated[str | None, typer.Option(help=f"One of {', '.join(DECLARED)}.")]
ModelsOption = Annotated[
    list[str] | None, typer.Option("--model", help="Only this model; may be repeated.")
]
AfterCutoffOption = Annotated[
    bool,
    typer.Option("--after-cutoff", help="Only incidents after every model's training cutoff."),
]


def _item_filter(
    release: ReleaseOption = None,
    forecasts: Annotated[
        bool, typer.Option("--forecasts", help="Resolved forecasts instead of the current items.")
    ] = False,
    sources: SourcesOption = None,
    task: Annotated[Task | None, typer.Option(help="Only this task.")] = None,
    mode: Annotated[Mode | None, typer.Option(help="Only this mode.")] = None,
    split: Annotated[Split | None, typer.Option(help="Only this split.")] = None,
    tiers: Annotated[
        list[str] | None,
        typer.Option("--tier", help=f"Only labels of this tier, of {_TIERS}; may be repeated."),
    ] = None,
    failure_type: Annotated[str | None, typer.Option(help="Only this type of failure.")] = None,
    since: SinceOption = None,
    until: Annotated[
        date | None,
        typer.Option(parser=_day, metavar="DATE", help="Only incidents up to this day."),
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(
            min=1, help="Only N items of each task, drawn at random, the same every time."
        ),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Only the newest N items of each task.")
    ] = None,
) -> ItemFilter:
    return ItemFilter(
        release=chosen_release(release, forecasts),
        sources=tuple(dict.fromkeys(sources or ())),
        task=task,
        mode=mode,
        split=split,
        tiers=tuple(tiers or ()),
        failure_type=failure_type,
        since=since,
        until=until,
        sample=sample,
        limit=limit,
    )


def options_of(chosen: ItemFilter) -> str:
    """As they are typed, each after a space."""
    names = {"sources": "source", "tiers": "tier", "failure_type": "failure-type"}
    return "".join(
        f" --{names.get(name, name)} {each}"
        for name, value in vars(chosen).items()
        for each in (value if isinstance(value, tuple) else filter(None, [value]))
    )


def takes_filter(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option that chooses items. Its first parameter gets the filter."""
    shared, (_, *own) = signature(_item_filter).parameters, signature(command).parameters.values()

    def run(**options: Any) -> None:
        command(_item_filter(**{name: options.pop(name) for name in shared}), **options)

    update_wrapper(run, command, assigned=("__name__", "__doc__"))
    run.__signature__ = Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    return run

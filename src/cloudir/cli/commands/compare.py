from typing import Annotated, cast

import typer

from cloudir.analysis.filters import ALL, Filters, chosen_release
from cloudir.cli.app import READ, app
from cloudir.cli.options import (
    AfterCutoffOption,
    FailureTypeOption,
    ForecastsOption,
    FormatOption,
    MetricOption,
    ModeOption,
    ReleaseOption,
    SinceOption,
    TaskOption,
    TiersOption,
    UntilOption,
)
from cloudir.cli.output import show_records
from cloudir.errors import BadInputError
from cloudir.records import MODES, Mode
from cloudir.settings import check_names, load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=READ)
def compare(
    a: Annotated[str, typer.Argument(help="A model, or MODEL:MODE.")],
    b: Annotated[
        str | None,
        typer.Argument(help="Another. Without it, A's icl is compared with its zero-shot."),
    ] = None,
    release: ReleaseOption = None,
    forecasts: ForecastsOption = False,
    source: Annotated[str, typer.Option(help="Only this source.")] = ALL,
    metric: MetricOption = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    tiers: TiersOption = None,
    failure_type: FailureTypeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    after_cutoff: AfterCutoffOption = False,
    form: FormatOption = "table",
) -> None:
    """Test whether two models, or two modes of one, differ on the items that both answered."""
    sides = _sides(a, b or a, mode)
    filters = Filters(
        release=chosen_release(release, forecasts),
        sources=(source,),
        metric=metric,
        task=task,
        models=tuple(model for model, _ in sides),
        tiers=tuple(tiers or ()),
        failure_type=failure_type,
        since=since,
        until=until,
        after_cutoff=after_cutoff,
    )
    settings = load_settings()
    with reading(settings.home) as session:
        filters.check(session, settings)
        # Imported after the check, since scipy is slow to import.
        from cloudir.analysis import comparison
        from cloudir.analysis.results import load_results
        from cloudir.cli.result_tables import show_comparisons, source_title

        results = load_results(session, filters)
    rows = comparison.compare(results, source, *(comparison.Side(*side) for side in sides))
    if rows and (rows[0].a, rows[0].a_mode) == (rows[0].b, rows[0].b_mode):
        raise BadInputError(f"{rows[0].a} is a baseline, with one mode. Name a second model.")
    if not rows:
        names = " and ".join(":".join(filter(None, side)) for side in sides)
        raise BadInputError(
            f"{names} have no scored item in common in {source_title(source)}. Evaluate both on "
            "the same items, widen the filters, or name a private source with --source."
            + " With --after-cutoff, each model needs a cutoff in its settings."
            * after_cutoff
        )
    if form == "table":
        show_comparisons(rows)
    else:
        show_records(comparison.Comparison, rows, form)


def _sides(a: str, b: str, mode: Mode | None) -> list[tuple[str, Mode | None]]:
    sides: list[tuple[str, Mode | None]] = []
    for text in (a, b):
        model, _, named = text.partition(":")
        check_names("mode", [named] if named else [], MODES)
        sides.append((model, cast(Mode, named) or mode))
    if sides[0] != sides[1]:
        return sides
    if sides[0][1]:
        raise BadInputError(f"Both sides are {a} in one mode. Name another model or another mode.")
    return [(sides[0][0], "icl"), (sides[0][0], "zero-shot")]

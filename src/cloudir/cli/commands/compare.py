from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, cast

import typer

from cloudir.analysis.filters import ALL, Filters
from cloudir.cli.app import READ, app
from cloudir.cli.filtering import (
    AfterCutoffOption,
    FailureTypeOption,
    MetricOption,
    SinceOption,
    TiersOption,
    UntilOption,
    check_filters,
)
from cloudir.cli.grids import explain, number, scope, show_grid, show_records, with_interval
from cloudir.cli.options import FormatOption, ModeOption, ReleaseOption, TaskOption
from cloudir.errors import BadInputError
from cloudir.records import LIVE, MODES, Mode
from cloudir.scoring.metrics import MAIN_METRIC
from cloudir.settings import check_names, load_settings
from cloudir.store.snapshot import reading

if TYPE_CHECKING:
    from cloudir.analysis.comparison import Comparison


@app.command(rich_help_panel=READ)
def compare(
    a: Annotated[str, typer.Argument(help="A model, or MODEL:MODE.")],
    b: Annotated[
        str | None, typer.Argument(help="Another. Without it, A's icl meets its zero-shot.")
    ] = None,
    release: ReleaseOption = None,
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
        release=release or LIVE,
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
        check_filters(session, settings, filters, [source])
        from cloudir.analysis import comparison  # scipy is slow to import, so mistakes come first
        from cloudir.analysis.results import load_results

        results = load_results(session, filters)
    rows = comparison.compare(results, source, *(comparison.Side(*side) for side in sides))
    if rows and (rows[0].a, rows[0].a_mode) == (rows[0].b, rows[0].b_mode):
        raise BadInputError(f"{rows[0].a} is a baseline, with one mode. Name a second model.")
    if not rows:
        names = " and ".join(":".join(filter(None, side)) for side in sides)
        raise BadInputError(
            f"{names} have no scored item in common in {scope(source)}. Evaluate both on the same "
            "items, widen the filters, or name a private source with --source."
            + " With --after-cutoff, each model needs a cutoff in its settings."
            * after_cutoff
        )
    if form == "table":
        _show(rows)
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


def _show(rows: Sequence["Comparison"]) -> None:
    for _, group in groupby(rows, lambda row: (row.task, row.a_mode, row.b_mode)):
        metrics = list(group)
        main = next((row for row in metrics if row.metric == MAIN_METRIC), metrics[0])
        show_grid(
            f"{main.task}, {scope(main.source)}: A is {main.a} ({main.a_mode}), "
            f"B is {main.b} ({main.b_mode})",
            [
                {
                    "metric": row.metric,
                    "items": str(row.items),
                    "A": number(row.a_top1),
                    "B": number(row.b_top1),
                    "A - B": with_interval(
                        row.difference, row.difference_low, row.difference_high, "+.1f"
                    ),
                    "p": number(row.p_corrected, ".4f"),
                    "finding": _finding(row),
                }
                for row in metrics
            ],
        )
        gaps = [
            {
                "item": gap.item_id,
                "source": gap.source,
                "incident": gap.incident_id,
                "A": number(gap.a_top1),
                "B": number(gap.b_top1),
            }
            for gap in main.largest_gaps
        ]
        if gaps:
            show_grid(f"Where they differ most by {main.metric}", gaps)
    explain(
        "Scores are Top1, ± half the 95% interval of one comparison. p is a paired permutation "
        f"test's, corrected by Holm's method for the {len(rows)} made here."
    )


def _finding(row: "Comparison") -> str:
    if row.different:
        return "A is better" if row.difference > 0 else "B is better"
    if not row.largest_gaps:
        return "cannot tell apart: equal on every item"
    if row.smallest_visible is None:
        return "cannot tell apart: too few items to show any difference"
    return f"cannot tell apart; {row.smallest_visible:.2f} or more would show"

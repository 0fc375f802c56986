from typing import Annotated, cast

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import AfterCutoffOption, FormatOption, MetricOption, takes_filter
from cloudir.cli.output import note, show_records
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import ALL, MODES, Mode
from cloudir.settings import check_names, load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=READ)
@takes_filter
def compare(
    chosen: ItemFilter,
    a: Annotated[str, typer.Argument(help="A model, or MODEL:MODE.")],
    b: Annotated[
        str | None,
        typer.Argument(help="Another. Without it, A's icl is compared with its zero-shot."),
    ] = None,
    metric: MetricOption = None,
    after_cutoff: AfterCutoffOption = False,
    form: FormatOption = "table",
) -> None:
    """Test whether two models, or two modes of one, differ on the items that both answered."""
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import Entrants

    sides, sources = _sides(a, b or a, chosen.mode), chosen.sources or (ALL,)
    entrants = Entrants(tuple(model for model, _ in sides), after_cutoff=after_cutoff)
    settings = load_settings()
    with reading(settings.home) as session:
        results = Query(chosen.or_release(session), entrants, metric).load(
            session, settings=settings
        )
    # Imported after the checks, since scipy is slow to import.
    from cloudir.analysis import comparison
    from cloudir.cli.result_tables import show_comparisons, source_title

    one, other = (comparison.Side(*side) for side in sides)
    ranking = results.ranking(settings.scoring.rank_by)
    by_source = {
        source: comparison.compare(results, source, one, other, ranking) for source in sources
    }
    rows = [row for of_source in by_source.values() for row in of_source]
    if rows and (rows[0].a, rows[0].a_mode) == (rows[0].b, rows[0].b_mode):
        raise BadInputError(f"{rows[0].a} is a baseline, with one mode. Name a second model.")
    if empty := [source_title(source) for source in sources if not by_source[source]]:
        names = " and ".join(":".join(filter(None, side)) for side in sides)
        reason = (
            f"{names} have no scored item in common in {' or '.join(empty)}. Evaluate both on "
            "the same items, widen the filters, or name a private source with --source."
            + " With --after-cutoff, each model needs a cutoff in its settings."
            * after_cutoff
        )
        if not rows:
            raise BadInputError(reason)
        note(reason)
    if form == "table":
        for of_source in filter(None, by_source.values()):
            show_comparisons(of_source, ranking, results.release)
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

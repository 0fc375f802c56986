from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import (
    AfterCutoffOption,
    FormatOption,
    MetricOption,
    ModelsOption,
    takes_filter,
)
from cloudir.cli.output import Format, note, show_records
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import FORECASTS, Breakdown
from cloudir.scoring.metrics import DECLARED, ranking_order
from cloudir.settings import Settings, load_settings
from cloudir.store.snapshot import reading

if TYPE_CHECKING:  # it imports numpy, which other commands do without
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import Results

_BY_HELP = (
    "Boards by source or failure type; scores before and after each model's cutoff; by month."
)


@app.command(rich_help_panel=READ)
@takes_filter
def leaderboard(
    chosen: ItemFilter,
    metric: MetricOption = None,
    models: ModelsOption = None,
    open_weights: Annotated[
        bool, typer.Option("--open-weights", help="Only models whose weights are published.")
    ] = False,
    after_cutoff: AfterCutoffOption = False,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Each source with 20 items or more weighs the same.")
    ] = False,
    by: Annotated[Breakdown | None, typer.Option(help=_BY_HELP)] = None,
    form: FormatOption = "table",
) -> None:
    """Rank the models, with intervals and beside the baselines."""
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import Entrants

    entrants = Entrants(tuple(models or ()), open_weights, after_cutoff)
    query, settings = Query(chosen, entrants, metric, by, balanced), load_settings()
    with reading(settings.home) as session:
        query = query.or_release(session)
    _show_boards(settings, form, query)


def show_leaderboard(settings: Settings, form: Format, chosen: ItemFilter | None = None) -> None:
    """The boards after a run on these items."""
    from cloudir.analysis.query import Query

    _show_boards(settings, form, Query((chosen or ItemFilter()).boards))


def _show_boards(settings: Settings, form: Format, query: "Query") -> None:
    from cloudir.cli.result_tables import show_cutoff_changes, show_months, show_standings

    is_table, rank_by = form == "table", settings.scoring.rank_by
    over_time: dict[str, Callable[..., None]] = {
        "cutoff": show_cutoff_changes,
        "month": show_months,
    }
    show_over_time = over_time.get(query.by or "")
    # The ranked table shows every metric. The other tables show only the one that is chosen.
    metrics: Sequence[str] = ()
    if is_table and not show_over_time:
        metrics = list(DECLARED)
    elif is_table and not query.metric:
        metrics = ranking_order(rank_by)
    with reading(settings.home, settings.scoring.judge) as session:
        results = query.load(session, metrics, settings)
    metric = query.metric or results.ranking(rank_by)
    rows = query.rows(results)
    if is_table and show_over_time:
        rows = [row for row in rows if row.metric == metric]
    if not is_table:
        show_records(query.row_type, rows, form)
    if not any(row.metric == metric or not is_table for row in rows):
        note(_why_empty(query, results))
        return
    if is_table:
        (show_over_time or partial(show_standings, release=results.release))(rows, metric)
        if not query.metric and (notice := results.ranking_notice(rank_by)):
            note(notice)
    if query.entrants.after_cutoff:
        basis = f"Only incidents after {results.cutoff}, the latest cutoff. " * bool(results.cutoff)
        note(f"{basis}Models whose settings give no cutoff are left out.")


def _why_empty(query: "Query", results: "Results") -> str:
    release, is_narrowed = query.chosen.release, bool(results.entries)
    is_filtered = query != type(query)(
        ItemFilter(release), by=query.by, is_balanced=query.is_balanced
    )
    if release == FORECASTS and not is_filtered:
        return "No forecast is resolved yet. One is scored when its vendor explains the incident."
    if is_narrowed and query.metric and query.metric not in results.metrics:
        return results.why_unscored(query.metric)
    if query.by == "cutoff":
        return "No model with a cutoff has scores here. Set cutoff in its entry, and evaluate it."
    if query.is_balanced and is_narrowed:
        return "No source has enough scored items to balance. Leave out --balanced."
    if is_narrowed or is_filtered:
        return "No scores match. Widen the filters, or run cloudir evaluate."
    if release:
        return (
            f"There are no scores yet. Run cloudir evaluate --release {release}, or cloudir "
            "refresh for the current incidents."
        )
    return "There are no scores yet. Run cloudir refresh, or try cloudir demo."

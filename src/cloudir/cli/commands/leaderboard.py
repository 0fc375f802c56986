from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from cloudir.analysis.filters import (
    FALLBACK_METRIC,
    JUDGE,
    MAIN_METRIC,
    Breakdown,
    Filters,
    chosen_release,
)
from cloudir.cli.app import READ, app
from cloudir.cli.options import (
    AfterCutoffOption,
    FailureTypeOption,
    ForecastsOption,
    FormatOption,
    MetricOption,
    ModelsOption,
    ModeOption,
    ReleaseOption,
    SampleOption,
    SinceOption,
    SourcesOption,
    TaskOption,
    TiersOption,
    UntilOption,
)
from cloudir.cli.output import Format, note, show_records
from cloudir.records import FORECASTS, LIVE
from cloudir.settings import Settings, load_settings
from cloudir.store.snapshot import reading

if TYPE_CHECKING:  # it imports numpy, which other commands do without
    from cloudir.analysis.query import Query

_BY_HELP = "A board for each source; scores before and after each model's cutoff; or by month."


@app.command(rich_help_panel=READ)
def leaderboard(
    release: ReleaseOption = None,
    forecasts: ForecastsOption = False,
    sources: SourcesOption = None,
    metric: MetricOption = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    models: ModelsOption = None,
    tiers: TiersOption = None,
    failure_type: FailureTypeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    sample: SampleOption = None,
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
    filters = Filters(
        release=chosen_release(release, forecasts),
        sources=tuple(sources or ()),
        metric=metric,
        task=task,
        mode=mode,
        models=tuple(models or ()),
        tiers=tuple(tiers or ()),
        failure_type=failure_type,
        since=since,
        until=until,
        sample=sample,
        open_weights=open_weights,
        after_cutoff=after_cutoff,
    )
    show_boards(load_settings(), form, filters, by, balanced)


def show_leaderboard(settings: Settings, form: Format, release: str = LIVE) -> None:
    show_boards(settings, form, Filters(release=release))


def show_boards(
    settings: Settings,
    form: Format,
    filters: Filters,
    by: Breakdown | None = None,
    is_balanced: bool = False,
) -> None:
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import load_results
    from cloudir.cli.result_tables import show_cutoff_changes, show_months, show_standings

    query, is_table = Query(filters, by, is_balanced), form == "table"
    over_time: dict[str, Callable[..., None]] = {
        "cutoff": show_cutoff_changes,
        "month": show_months,
    }
    show_over_time = over_time.get(by or "")
    with reading(settings.home) as session:
        filters.check(session, settings)
        # The ranked table shows every metric. The other tables show only the one that is chosen.
        if is_table and not show_over_time:
            results = load_results(session, replace(filters, metric=None))
        else:
            results = load_results(session, filters, [MAIN_METRIC, FALLBACK_METRIC] * is_table)
    metric = filters.metric or results.main_metric
    rows = query.rows(results)
    if is_table and show_over_time:
        rows = [row for row in rows if row.metric == metric]
    if not is_table:
        show_records(query.row_type, rows, form)
    if not any(row.metric == metric or not is_table for row in rows):
        note(_why_empty(query, is_narrowed=bool(results.entries)))
        return
    if is_table:
        (show_over_time or show_standings)(rows, metric)
        if not filters.metric and results.fallback_notice:
            note(results.fallback_notice)
    if filters.after_cutoff:
        basis = f"Only incidents after {results.cutoff}, the latest cutoff. " * bool(results.cutoff)
        note(f"{basis}Models whose settings give no cutoff are left out.")


def _why_empty(query: "Query", is_narrowed: bool) -> str:
    filters = query.filters
    if filters.release == FORECASTS and filters == Filters(release=FORECASTS):
        return "No forecast is resolved yet. One is scored when its vendor explains the incident."
    if filters.metric == JUDGE:
        return "No judge has read these answers. Run cloudir judge MODEL, or widen the filters."
    if query.by == "cutoff":
        return "No model with a cutoff has scores here. Set cutoff in its entry, and evaluate it."
    if query.is_balanced and is_narrowed:
        return "No source has enough scored items to balance. Leave out --balanced."
    if filters.metric == MAIN_METRIC and filters.release not in (LIVE, FORECASTS):
        return "This release has no scores by match. One made before match keeps its own metrics."
    if is_narrowed or filters != Filters(release=filters.release):
        return "No scores match. Widen the filters, or run cloudir evaluate."
    if filters.release:
        return f"There are no scores yet. Run cloudir evaluate --release {filters.release}."
    return "There are no scores yet. Run cloudir refresh, or try cloudir demo."

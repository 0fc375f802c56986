from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import typer

from cloudir.analysis.filters import ALL, Filters
from cloudir.cli.app import READ, app
from cloudir.cli.options import (
    AfterCutoffOption,
    FailureTypeOption,
    FormatOption,
    MetricOption,
    ModelsOption,
    ModeOption,
    ReleaseOption,
    SinceOption,
    SourcesOption,
    TaskOption,
    TiersOption,
    UntilOption,
    check_filters,
)
from cloudir.cli.output import Format, note, show_records
from cloudir.records import LIVE
from cloudir.scoring.metrics import MAIN_METRIC
from cloudir.settings import Settings, load_settings
from cloudir.store.snapshot import reading

Breakdown = Literal["source", "cutoff", "month"]
_BY_HELP = "A board for each source; scores before and after each model's cutoff; or by month."


@app.command(rich_help_panel=READ)
def leaderboard(
    release: ReleaseOption = None,
    sources: SourcesOption = None,
    metric: MetricOption = None,
    task: TaskOption = None,
    mode: ModeOption = None,
    models: ModelsOption = None,
    tiers: TiersOption = None,
    failure_type: FailureTypeOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    open_weights: Annotated[
        bool, typer.Option("--open-weights", help="Only models whose weights are published.")
    ] = False,
    after_cutoff: AfterCutoffOption = False,
    by: Annotated[Breakdown | None, typer.Option(help=_BY_HELP)] = None,
    form: FormatOption = "table",
) -> None:
    """Rank the models, with intervals and beside the baselines."""
    if after_cutoff and by == "cutoff":
        raise typer.BadParameter("--by cutoff needs the incidents that --after-cutoff leaves out.")
    filters = Filters(
        release=release or LIVE,
        metric=metric,
        task=task,
        mode=mode,
        models=tuple(models or ()),
        tiers=tuple(tiers or ()),
        failure_type=failure_type,
        since=since,
        until=until,
        open_weights=open_weights,
        after_cutoff=after_cutoff,
    )
    _show(load_settings(), filters, sources or (), by, form)


def show_leaderboard(settings: Settings, form: Format, release: str = LIVE) -> None:
    _show(settings, Filters(release=release), (), None, form)


def _show(
    settings: Settings, filters: Filters, sources: Sequence[str], by: Breakdown | None, form: Format
) -> None:
    from cloudir.analysis.leaderboard import Standing, standings
    from cloudir.analysis.results import load_results
    from cloudir.analysis.timeline import CutoffChange, MonthlyScore, by_cutoff, by_month
    from cloudir.cli.result_tables import show_cutoff_changes, show_months, show_standings

    views: dict[Breakdown | None, tuple[Any, ...]] = {
        "cutoff": (CutoffChange, by_cutoff, show_cutoff_changes),
        "month": (MonthlyScore, by_month, show_months),
    }
    kind, analyse, show = views.get(by, (Standing, standings, show_standings))
    metric = filters.metric or MAIN_METRIC
    # The ranked table shows every metric. The other tables show only the chosen one.
    wanted = filters.metric if form != "table" else None if kind is Standing else metric
    with reading(settings.home) as session:
        check_filters(session, settings, filters, sources)
        results = load_results(session, replace(filters, metric=wanted))
    if not sources:
        public = results.items.sources(private=False) if by == "source" else [ALL]
        sources = [*public, *results.items.sources(private=True)]
    rows = [row for name in dict.fromkeys(sources) for row in analyse(results, name, filters.mode)]
    has_scores = any(form != "table" or row.metric == metric for row in rows)
    if form != "table":
        show_records(kind, rows, form)
    elif has_scores:
        show(rows, metric)
    if not has_scores:
        note(_why_empty(filters, by, is_narrowed=bool(results.entries)))
    elif filters.after_cutoff:
        basis = f"Only incidents after {results.cutoff}, the latest cutoff. " * bool(results.cutoff)
        note(f"{basis}Models whose settings give no cutoff are left out.")


def _why_empty(filters: Filters, by: Breakdown | None, is_narrowed: bool) -> str:
    if by == "cutoff":
        return "No model with a cutoff has scores here. Set cutoff in its entry, and evaluate it."
    if is_narrowed or filters != Filters(release=filters.release):
        return "No scores match. Widen the filters, or run cloudir evaluate."
    if filters.release:
        return f"There are no scores yet. Run cloudir evaluate --release {filters.release}."
    return "There are no scores yet. Run cloudir refresh, or try cloudir demo."

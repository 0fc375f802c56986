from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import RUN, app
from cloudir.cli.options import FormatOption, ModelsOption
from cloudir.cli.output import Format, note, reported, show_rows
from cloudir.settings import home_folder, load_settings
from cloudir.store.snapshot import reading

forecasts = typer.Typer()
app.add_typer(forecasts, name="forecast", rich_help_panel=RUN)


@forecasts.callback(invoke_without_command=True)
def forecast(
    context: typer.Context, models: ModelsOption = None, form: FormatOption = "table"
) -> None:
    """Ask about incidents that their vendor has not yet explained, and seal the answers."""
    if context.invoked_subcommand:
        return
    settings = load_settings()
    settings.chosen_models(models)
    from cloudir.deployments.launch import launch
    from cloudir.flows.forecast import forecast as forecast_flow

    with reported(launch(settings, forecast_flow, models=models)):
        show_forecast_totals(settings.home, form)


@forecasts.command()
def verify(
    site: Annotated[
        Path | None, typer.Argument(help="A folder with a copy of the site; this home if left out.")
    ] = None,
) -> None:
    """Check that no sealed answer was changed or is missing, and print the newest hash."""
    from cloudir.evaluation import seals

    contents = seals.verify_site(site) if site else seals.verify_home(home_folder())
    if site:
        from cloudir.publishing.site.forecasts import check_pages

        pages = check_pages(site, contents)
        note(f"Pages that agree with the chain: {pages:,}." if pages else f"{site} has no pages.")
    if not contents:
        print("Nothing has been sealed yet.")
        return
    answers = sum(1 for _ in seals.seals_in(contents))
    print(f"The chain is whole. Files: {len(contents):,}. Answers: {answers:,}.")
    print(f"Newest hash: {seals.newest_hash(contents)}")


def show_forecast_totals(home: Path, form: Format) -> None:
    with reading(home) as session:
        rows = session.rows("forecasts.totals")
    if rows or form != "table":
        show_rows(rows, form)
    else:
        note("There is no forecast: no recent incident awaits its explanation. Try cloudir crawl.")

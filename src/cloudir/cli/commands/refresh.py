from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption
from cloudir.cli.output import reported
from cloudir.settings import load_settings


@app.command(rich_help_panel=RUN)
def refresh(form: FormatOption = "table") -> None:
    """Run the nightly flow now: crawl, forecast, evaluate and publish."""
    from cloudir.deployments.launch import alerting, launch, prefect_server

    with alerting("refresh"):
        settings = load_settings()
        with prefect_server(settings.home, is_needed=True):
            from cloudir.flows.refresh import refresh as refresh_flow

            problems = launch(settings, refresh_flow)
    with reported(problems):
        show_leaderboard(settings, form)

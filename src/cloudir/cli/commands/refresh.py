from cloudir.cli.app import RUN, app
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.settings import load_settings


@app.command(rich_help_panel=RUN)
def refresh(form: FormatOption = "table") -> None:
    """Run the nightly flow now: crawl, forecast, evaluate and publish."""
    from cloudir.deployments.launch import alerting

    with alerting("refresh"):
        settings = load_settings()
        problems = run_flow(settings, "refresh.refresh")
    show_leaderboard(settings, form)
    exit_if_failed(problems)

from cloudir.cli.app import OPERATE, app
from cloudir.cli.output import note
from cloudir.settings import load_settings


@app.command(rich_help_panel=OPERATE)
def serve() -> None:
    """Run the Prefect server and UI, the schedules and the web app, until stopped."""
    from cloudir.deployments.launch import alerting
    from cloudir.deployments.serve import run_services
    from cloudir.web.app import create_app

    def announce(ui: str, next_refresh: str) -> None:
        print(f"Prefect UI:   {ui}\nWeb app:      {settings.annotation.address}")
        print(f"Next refresh: {next_refresh}", flush=True)

    with alerting("serve"):
        settings = load_settings()
        run_services(settings, create_app, announce)
    note("Stopped.")

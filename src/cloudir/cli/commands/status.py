from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_rows
from cloudir.errors import CloudirError
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=OPERATE)
def status(form: FormatOption = "table") -> None:
    """Show the health of the refresh, sources, queue and models; exit 1 if a refresh is late."""
    settings = load_settings()
    hours = settings.operations.overdue_hours
    with reading(settings.home) as session:
        rows = session.rows("status.overview", overdue_hours=hours)
    turned_off = {name for name, source in settings.sources.items() if not source.enabled}
    for row in rows:
        if row["part"] == "source" and row["name"] in turned_off:
            row["state"] = "off"
    show_rows(rows, form)
    if any(row["state"] == "overdue" for row in rows):
        raise CloudirError(
            f"No refresh has been good for {hours:g} hours. Check that cloudir serve is running, "
            "and see its last run in the Prefect UI."
        )

from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_records
from cloudir.errors import CloudirError
from cloudir.settings import load_settings
from cloudir.store.status import Status, statuses


@app.command(rich_help_panel=OPERATE)
def status(form: FormatOption = "table") -> None:
    """Show the health of runs, sources and models; exit 1 if a nightly run failed or is late."""
    rows = statuses(load_settings())
    show_records(Status, rows, form)
    if alarms := [f"{r.part} ({r.name}): {r.state}. {r.detail}" for r in rows if r.is_alarm]:
        advice = "Check that cloudir serve is running, and see its last run in the Prefect UI."
        raise CloudirError("\n".join([*alarms, advice]))

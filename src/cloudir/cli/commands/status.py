from pathlib import Path

from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_records
from cloudir.errors import CloudirError
from cloudir.settings import load_settings
from cloudir.store.files import BusyError, job_lock
from cloudir.store.status import Status, statuses


@app.command(rich_help_panel=OPERATE)
def status(form: FormatOption = "table") -> None:
    """Show the health of runs, sources and models; exit 1 if a nightly run failed or is late."""
    settings = load_settings()
    rows = statuses(settings)
    rows.insert(1, _serve(settings.home))  # beside the refresh, which it starts
    show_records(Status, rows, form)
    if alarms := [f"{r.part} ({r.name}): {r.state}. {r.detail}" for r in rows if r.is_alarm]:
        advice = "Check that cloudir serve is running, and see its last run in the Prefect UI."
        raise CloudirError("\n".join([*alarms, advice]))


def _serve(home: Path) -> Status:
    try:
        with job_lock(home, "serve", wait_seconds=0):
            return Status("serve", "process", "off", "It is not running, so it starts no night.")
    except BusyError:
        return Status("serve", "process", "ok", "It is running.")
    except OSError as error:  # as in a home that can only be read
        return Status("serve", "process", "warning", f"Its lock cannot be read: {error.strerror}.")

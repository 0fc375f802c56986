from cloudir.cli.app import OPERATE, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_rows
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=OPERATE)
def status(form: FormatOption = "table") -> None:
    """Show the health of the sources, the annotation queue and the models."""
    with reading(load_settings().home) as session:
        show_rows(session.rows("status.overview"), form)

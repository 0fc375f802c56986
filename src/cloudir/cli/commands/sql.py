from typing import Annotated

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import show_rows
from cloudir.settings import home_folder
from cloudir.store.adhoc import ask


@app.command(rich_help_panel=READ)
def sql(
    query: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's dialect.")],
    form: FormatOption = "table",
) -> None:
    """Run read-only SQL on the snapshot."""
    columns, rows = ask(home_folder(), query)
    show_rows(rows, form, columns)

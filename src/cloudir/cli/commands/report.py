from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import AfterCutoffOption, MetricOption, ModelsOption, takes_filter
from cloudir.cli.output import note
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.settings import load_settings


@app.command(rich_help_panel=READ)
@takes_filter
def report(
    chosen: ItemFilter,
    file: Annotated[Path, typer.Argument(help="Where to write it, such as report.html.")],
    models: ModelsOption = None,
    metric: MetricOption = None,
    after_cutoff: AfterCutoffOption = False,
) -> None:
    """Write one HTML file that says which model to choose, and how sure that is."""
    from cloudir.analysis.query import Query
    from cloudir.analysis.results import Entrants
    from cloudir.publishing.site.report import write

    query = Query(chosen, Entrants(tuple(models or ()), after_cutoff=after_cutoff), metric)
    file = file.expanduser()
    notes = write(file, load_settings(), query)
    print(f"Wrote {file}")
    for text in notes:
        note(text)

from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import READ, app
from cloudir.cli.options import takes_filter
from cloudir.cli.output import note
from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading


@app.command(rich_help_panel=READ)
@takes_filter
def tables(
    chosen: ItemFilter,
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path("tables"),
) -> None:
    """Write the tables of RQ1 to RQ4 and of the dataset, as Markdown, CSV and LaTeX."""
    from cloudir.analysis.paper_tables import paper_tables

    settings, folder = load_settings(), folder.expanduser()
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder} is a file. Name a folder to write the tables into.")
    with reading(settings.home) as session:
        chosen = chosen.or_release(session)
        chosen.check(session, settings)
        made = paper_tables(session, chosen, settings.scoring.rank_by)
    if not any(table.rows for table in made):
        raise BadInputError(
            "There are no items to make tables of. Run cloudir refresh, widen the filters, or "
            "name a private source with --source."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for table in made:
        print(*table.write(folder), sep="\n")
    if empty := [table.name for table in made if not table.rows]:
        note(
            f"No results yet for {', '.join(empty)}. rq3 needs a model's icl answers, rq4 verdicts "
            "(cloudir judge), and contamination a model with a cutoff."
        )

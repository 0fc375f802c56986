from pathlib import Path
from typing import Annotated, Literal

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import takes_filter
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.settings import load_settings


@app.command(rich_help_panel=DATA)
@takes_filter
def export(
    chosen: ItemFilter,
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    form: Annotated[
        Literal["parquet", "jsonl", "csv", "paper", "prompts", "chat", "answers"],
        typer.Option(
            "--format",
            help="The items, in one of the first three; the paper's JSON; questions for an "
            "outside system; the pool, for fine-tuning; or the models' answers.",
        ),
    ] = "parquet",
) -> None:
    """Write the public data, or a release, to a folder, with a dataset card."""
    from cloudir.publishing.export import export_to

    count = export_to(folder, load_settings(), form, chosen)
    print(f"Wrote {count:,} items to {folder}, as {form}")

from pathlib import Path
from typing import Annotated, Literal

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import ReleaseOption
from cloudir.records import LIVE
from cloudir.settings import load_settings


@app.command(rich_help_panel=DATA)
def export(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    release: ReleaseOption = None,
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

    items = export_to(folder, load_settings(), form, release or LIVE)
    print(f"Wrote {len(items):,} items to {folder}, as {form}")

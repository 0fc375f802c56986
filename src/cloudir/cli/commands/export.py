from pathlib import Path
from typing import Annotated, Literal

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import ReleaseOption
from cloudir.errors import BadInputError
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
    source: Annotated[
        str | None, typer.Option(help="With prompts: only this source, even if it is private.")
    ] = None,
) -> None:
    """Write the public data, or a release, to a folder, with a dataset card."""
    from cloudir.publishing.export import export_questions, export_to

    if source is None:
        count = len(export_to(folder, load_settings(), form, release or LIVE))
    elif form == "prompts":
        count = export_questions(folder, load_settings(), release or LIVE, source)
    else:
        raise BadInputError(
            "--source is only for questions. Add --format prompts, or leave it out."
        )
    print(f"Wrote {count:,} items to {folder}, as {form}")

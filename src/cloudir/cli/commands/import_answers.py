from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.commands.leaderboard import show_leaderboard
from cloudir.cli.options import FormatOption, ReleaseOption
from cloudir.cli.output import complain, note, reported
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.records import LIVE, Mode
from cloudir.settings import load_settings
from cloudir.store.live import Store


@importer.command("answers")
def import_answers(
    file: Annotated[
        Path,
        typer.Argument(
            help="CSV, Excel, JSON or JSON Lines, with item_id and answer; or the folder of "
            "an export of answers."
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option(help="The system's name on the leaderboard. An export has its own."),
    ] = None,
    mode: Annotated[Mode | None, typer.Option(help="icl, if it was shown examples.")] = None,
    release: ReleaseOption = None,
    cutoff: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Its training cutoff.")
    ] = None,
    form: FormatOption = "table",
) -> None:
    """Score the answers of any outside system, such as an agent or a fine-tuned model."""
    from cloudir.evaluation import imported_answers

    settings, item_ids = load_settings(), dict[Mode, list[str]]()
    with Store(settings.home).transaction() as session:
        release = ItemFilter(release or LIVE).or_release(session).release
    origin = imported_answers.Origin(model, mode, release, cutoff.date() if cutoff else None)
    for imported in imported_answers.import_answers(settings, file, origin):
        for reason, (place, *others) in imported.left_out.items():
            more = f" (and {len(others):,} more)" if others else ""
            complain("Warning", f"{place}{more}: left out, as {reason}.")
        if empty := [item for item, given in imported.answers.items() if not given[0].text]:
            some = f"{len(empty):,}, such as {empty[0].item_id}"
            complain("Warning", f"Items whose first answer is empty, and scores 0: {some}.")
        count, items = sum(map(len, imported.answers.values())), len(imported.answers)
        note(f"Stored {count:,} answers of {imported.about.model} to {items:,} items.")
        item_ids.setdefault(imported.about.mode, []).extend(i.item_id for i in imported.answers)
    from cloudir.deployments.launch import launch
    from cloudir.flows.evaluate import score_imported

    with reported(launch(settings, score_imported, release, item_ids)):
        show_leaderboard(settings, form, ItemFilter(release))

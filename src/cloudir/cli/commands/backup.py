from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import OPERATE, app
from cloudir.cli.output import note, reported, show_problems
from cloudir.settings import home_folder, load_settings
from cloudir.store import backups
from cloudir.store.files import job_lock
from cloudir.store.health import forget_outcomes
from cloudir.store.live import Store


@app.command(rich_help_panel=OPERATE)
def backup(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Put it here, and remove nothing, instead of among the nightly ones."),
    ] = None,
) -> None:
    """Copy the store and the settings, verify the copy, and print where it is."""
    settings = load_settings()
    nights = None if folder else settings.operations.backup_nights
    with job_lock(settings.home, "backup"):
        print(backups.back_up(settings.home, folder or settings.backup_folder, nights=nights))
        if not folder:  # it has done what the nightly one does
            forget_outcomes(settings.home, "backup")


@app.command(rich_help_panel=OPERATE)
def restore(
    backup: Annotated[Path, typer.Argument(help="A folder that cloudir backup made.")],
) -> None:
    """Verify a backup, put it in the store's place, and catch up with later seals and batches."""
    from cloudir.evaluation.restoring import restore_and_catch_up
    from cloudir.models.batches import settle
    from cloudir.publishing.site import writer

    home = home_folder()
    restored, problems = restore_and_catch_up(home, backup)
    print(f"Restored {f'{restored.rows:,} rows' if restored.rows else 'the store'} from {backup}.")
    if restored.replaced:
        print(f"The store that was there is now in {restored.replaced}.")
    if restored.unused_settings:
        note(
            f"The backup's settings were not used, as this home has others. To use them, copy "
            f"{restored.unused_settings} to {home}."
        )
    with reported(problems):  # a failure ends it here, as the site may have the only good chain
        Store(home).publish()
    show_problems(settle(load_settings()))
    writer.write(home)

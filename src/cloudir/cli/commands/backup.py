from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import OPERATE, app
from cloudir.settings import home_folder, load_settings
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
    print(Store(settings.home).back_up(folder or settings.backup_folder, nights))


@app.command(rich_help_panel=OPERATE)
def restore(
    backup: Annotated[Path, typer.Argument(help="A folder that cloudir backup made.")],
) -> None:
    """Verify a backup and put it in the store's place, keeping the store that it replaces."""
    manifest, replaced = Store(home_folder()).restore(backup)
    print(f"Restored {manifest.rows:,} rows from {backup}.")
    if replaced:
        print(f"The store that was there is now in {replaced}.")

from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.output import note
from cloudir.settings import load_settings
from cloudir.store.live import Store


@importer.command()
def release(
    folder: Annotated[Path, typer.Argument(help="What cloudir export --release wrote.")],
    name: Annotated[str | None, typer.Option(help="Keep it under this name instead.")] = None,
) -> None:
    """Load a release that another installation exported, to evaluate on it without crawling."""
    from cloudir.publishing.release_folder import import_release

    loaded, is_new = import_release(Store(load_settings().home), folder, name)
    done = "Imported" if is_new else "Already had"
    print(f"{done} {loaded.name}: {len(loaded.items):,} items, content hash {loaded.content_hash}")
    note(f"Fill its leaderboard with: cloudir evaluate --release {loaded.name}")

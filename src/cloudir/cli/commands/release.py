from collections import Counter
from typing import Annotated

import typer

from cloudir.cli.app import DATA, app
from cloudir.cli.options import FormatOption
from cloudir.cli.output import note, show_rows
from cloudir.settings import home_folder, load_settings
from cloudir.store.snapshot import reading

releases = typer.Typer(help="Pin a version of the dataset, to cite it.", no_args_is_help=True)
app.add_typer(releases, name="release", rich_help_panel=DATA)


@releases.command()
def create(
    name: Annotated[str, typer.Argument(help="Its permanent name, such as 2026.03.")],
    allow_shrink: Annotated[
        bool,
        typer.Option("--allow-shrink", help="Even if a source has lost items since the last one."),
    ] = False,
) -> None:
    """Freeze the public, final items, with their examples, the prompts, baselines and metrics."""
    from cloudir.publishing import creation
    from cloudir.publishing.site import writer

    settings = load_settings()
    release = creation.create(settings, name, allow_shrink=allow_shrink)
    print(f"Created {name}: {len(release.items):,} items, content hash {release.content_hash}")
    writer.write(settings.home, records_changes=False)
    note(f"Its page, with the BibTeX entry, is {settings.home / 'site' / 'releases' / name}.html")
    note(f"Fill its leaderboard with: cloudir evaluate --release {name}")


@releases.command("list")
def list_releases(form: FormatOption = "table") -> None:
    """List the releases, newest first."""
    with reading(home_folder()) as session:
        show_rows(session.rows("releases.list"), form)


@releases.command()
def diff(
    old: Annotated[str, typer.Argument(help="A release.")],
    new: Annotated[
        str | None, typer.Argument(help="Another; if left out, what a release made now would hold.")
    ] = None,
    form: FormatOption = "table",
) -> None:
    """List the items that were added, changed or removed."""
    from cloudir.publishing import storage
    from cloudir.publishing.release import DIFFERENCE_COLUMNS, changed_settings, item_differences

    with reading(home_folder()) as session:
        before, after = storage.load(session, old), storage.load(session, new) if new else None
        items = after.items if after else storage.final_items(session)
    differences = item_differences(before.items, items)
    if differences or form != "table":
        show_rows(differences, form, DIFFERENCE_COLUMNS)
    counts = Counter(difference["change"] for difference in differences)
    note("Items: " + ", ".join(f"{counts[c]:,} {c}" for c in ("added", "changed", "removed")) + ".")
    if after and (parts := changed_settings(before, after)):
        note(f"They also differ in: {', '.join(parts)}.")

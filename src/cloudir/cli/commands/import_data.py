"""The commands that import reports, labels and releases."""

from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.options import FormatOption
from cloudir.cli.output import complain, note, show_rows
from cloudir.cli.running import exit_if_failed, show_problems
from cloudir.settings import load_settings
from cloudir.store.live import Store


@importer.command("reports")
def import_reports(
    files: Annotated[
        list[Path],
        typer.Argument(help="CSV, Excel, JSON, JSON Lines, Markdown, HTML or text; or folders."),
    ],
    source: Annotated[str, typer.Option(help="The private source; a new name creates it.")],
    mappings: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="PART=NAME", help='A column or heading, as in "root_cause=Why".'
        ),
    ] = None,
    day_first: Annotated[
        bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2026.")
    ] = None,
    form: FormatOption = "table",
) -> None:
    """Make private items of your own postmortems."""
    from cloudir.deployments.one_off import import_report_files

    rows, changed, problems = import_report_files(
        load_settings(), source, files, mappings or (), day_first
    )
    show_problems(problems)
    show_rows(rows, form)
    items = [row["items"] for row in rows]
    note(
        f"Reports read: {len(rows):,} ({changed:,} new or changed). "
        f"Items: {sum(items):,}. Reports that gave none: {items.count(0):,}."
    )
    exit_if_failed(problems)


@importer.command("labels")
def import_labels(
    files: Annotated[list[Path], typer.Argument(help="JSON files in CloudIR-Bench's format.")],
    source: Annotated[str, typer.Option(help="Their source. A new name makes a private one.")],
    form: FormatOption = "table",
) -> None:
    """Take labels in the paper's format as consensus, and create the incidents that we lack."""
    from cloudir.deployments.one_off import import_label_files

    rows, left_out, problems = import_label_files(load_settings(), source, files)
    if left_out:
        complain("Warning", f'{left_out:,} left out, because "is_completed" is false.')
    show_problems(problems)
    show_rows(rows, form)
    exit_if_failed(problems)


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

"""The commands that import reports, labels and releases."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.options import FormatOption
from cloudir.cli.output import (
    WIDTH,
    Row,
    complain,
    note,
    printable,
    reported,
    show_rows,
)
from cloudir.errors import Problem
from cloudir.settings import load_settings
from cloudir.store.live import Store

_NAMED_FILES = 10
_SHOWN = {
    "input": "Input",
    "findings": "Findings",
    "root_cause": "Root cause",
    "mitigation": "Mitigation",
    "reason": "Left out",
}


@importer.command("reports")
def import_reports(
    files: Annotated[
        list[Path],
        typer.Argument(help="Tables, documents (Markdown, Word, PDF and more) or folders."),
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
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show the items and store nothing. As csv, a sheet to edit and import.",
        ),
    ] = False,
    labeller: Annotated[
        str | None,
        typer.Option(help="A model that writes these reports' cases, also in a dry run."),
    ] = None,
    form: FormatOption = "table",
) -> None:
    """Make private items of your own postmortems."""
    from cloudir.deployments import one_off
    from cloudir.importing.part_names import PartNames
    from cloudir.importing.reading import read_reports
    from cloudir.importing.storage import stored_titles

    settings = load_settings()
    one_off.check_import(settings, source, labeller)
    titles = stored_titles(Store(settings.home), source)
    found = read_reports(files, PartNames(mappings or ()), day_first, titles)
    rows: one_off.Rows = []
    state, problems = "nothing was stored", list[Problem]()
    if found.reports and dry_run:
        rows, problems = one_off.preview_reports(settings, source, found.reports, labeller)
        state = "only the model's replies were stored" if labeller else state
    elif found.reports:
        rows, changed, problems = one_off.import_reports(settings, source, found.reports, labeller)
        state = f"{changed:,} new or changed"
    if dry_run and form == "table":
        _show_items(rows)
    else:
        show_rows(rows, form)
    with reported(problems + [Problem("source", source, refusal) for refusal in found.refusals]):
        if found.passed_over:
            named = ", ".join(path.name for path in found.passed_over[:_NAMED_FILES])
            more = ", …" if len(found.passed_over) > _NAMED_FILES else ""
            note(f"Passed over, as not reports: {len(found.passed_over):,} ({named}{more}).")
        items = [row["items"] for row in rows]
        note(
            f"Reports read: {len(rows):,} ({state}). "
            f"Items: {sum(items):,}. Reports that gave none: {items.count(0):,}."
        )
        if labeller and found.reports:
            [cost] = Store(settings.home).rows("labelling.cost", source=source, model=labeller)
            note(
                f"The cases that {labeller} wrote for {source} have cost ${cost['dollars']:,.2f} "
                f"in all ({cost['calls']:,} calls, {cost['tokens']:,} tokens). "
                "None is paid for twice."
            )


def _show_items(rows: Sequence[Row]) -> None:
    """Whole texts, which a table would cut short."""
    for row in rows:
        day = f"{row['date']:%Y-%m-%d}" if row["date"] else "undated"
        print(printable(f"{row['incident_id']} ({day})"))
        for name, heading in _SHOWN.items():
            if text := " / ".join(printable(row[name] or "").splitlines()):
                print(
                    fill(text, WIDTH, initial_indent=f"  {heading:12}", subsequent_indent=" " * 14)
                )
        print()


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
    with reported(problems):
        show_rows(rows, form)


@importer.command()
def release(
    folder: Annotated[Path, typer.Argument(help="What cloudir export --release wrote.")],
    name: Annotated[str | None, typer.Option(help="Keep it under this name instead.")] = None,
) -> None:
    """Load a release that another installation exported, to evaluate on it without crawling."""
    from cloudir.publishing.release_folder import import_release
    from cloudir.publishing.site import writer

    home = load_settings().home
    loaded, is_new = import_release(Store(home), folder, name)
    done = "Imported" if is_new else "Already had"
    print(f"{done} {loaded.name}: {len(loaded.items):,} items, content hash {loaded.content_hash}")
    writer.write(home, records_changes=False)
    note(f"Fill its leaderboard with: cloudir evaluate --release {loaded.name}")

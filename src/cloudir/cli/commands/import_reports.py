from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.options import FormatOption
from cloudir.cli.output import note, show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.settings import load_settings
from cloudir.store.files import job_lock
from cloudir.store.snapshot import reading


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
    from cloudir.importing.part_names import PartNames
    from cloudir.importing.reports import check_source, read_reports, save_reports

    settings = load_settings()
    check_source(settings, source)
    reports = read_reports(files, PartNames(mappings or ()), day_first)
    with job_lock(settings.home, "crawl"):
        changed = save_reports(settings, source, reports)
    problems = run_flow(settings, "crawl.curate_imports")
    with reading(settings.home) as session:
        ids = [report.incident.incident_id for report in reports]
        rows = session.rows("importing.outcomes", source=source, incident_ids=ids)
    show_rows(rows, form)
    items = [row["items"] for row in rows]
    note(
        f"Reports read: {len(reports):,} ({changed:,} new or changed). "
        f"Items: {sum(items):,}. Reports that gave none: {items.count(0):,}."
    )
    exit_if_failed(problems)

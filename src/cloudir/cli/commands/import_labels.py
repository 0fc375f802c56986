from pathlib import Path
from typing import Annotated

import typer

from cloudir.cli.app import importer
from cloudir.cli.options import FormatOption
from cloudir.cli.output import complain, show_rows
from cloudir.cli.running import exit_if_failed, run_flow
from cloudir.errors import BadInputError
from cloudir.settings import load_settings
from cloudir.store.snapshot import reading


@importer.command("labels")
def import_labels(
    files: Annotated[list[Path], typer.Argument(help="JSON files in CloudIR-Bench's format.")],
    source: Annotated[str, typer.Option(help="Their source. A new name makes a private one.")],
    form: FormatOption = "table",
) -> None:
    """Take labels in the paper's format as consensus, and create the incidents that we lack."""
    from cloudir.annotation.paper.importing import import_records
    from cloudir.annotation.paper.reading import read_records

    settings = load_settings()
    records = read_records(files)
    completed = [record for record in records if record.is_completed]
    if not completed:
        raise BadInputError(
            '"is_completed" is false for every incident, so none is a consensus. '
            "Set it to true for those that people have agreed on."
        )
    imported = {each.incident_id: each for each in import_records(settings, source, completed)}
    if left_out := len(records) - len(completed):
        complain("Warning", f'{left_out:,} left out, because "is_completed" is false.')
    problems = run_flow(settings, "crawl.curate_imports")
    with reading(settings.home) as session:
        rows = session.rows("paper.outcomes", source=source, incident_ids=list(imported))
    for row in rows:
        outcome = imported[row["incident_id"]]
        row["incident"] = "created" if outcome.is_created else "known"
        row["label"] = "stored" if outcome.is_changed else "unchanged"
        row["not_in_report"] = ", ".join(outcome.not_found)
    show_rows(rows, form)
    exit_if_failed(problems)

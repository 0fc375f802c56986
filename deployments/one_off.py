"""The demo and the imports, which check and store their input before they start a flow.

Prefect takes seconds to start, and bad input should be refused before that.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cloudir.annotation.paper.importing import import_records
from cloudir.annotation.paper.reading import read_records
from cloudir.atomic import write_atomically
from cloudir.deployments.launch import launch
from cloudir.errors import BadInputError, Problem
from cloudir.importing.reading import ImportedReport
from cloudir.importing.storage import check_source, outcomes, register, save_reports
from cloudir.labelling.storage import Named
from cloudir.models.json_model import language_model
from cloudir.records import text_hash
from cloudir.sample import demo_settings
from cloudir.settings import FILE_NAME, Settings, load_settings
from cloudir.store.files import job_lock, make_home
from cloudir.store.live import Store
from cloudir.store.snapshot import reading
from cloudir.watchdog import watchdog

Rows = list[dict[str, Any]]


def run_demo(home: Path) -> list[Problem]:
    """Refresh `home` from the sample's sites, and make it this process's home."""
    # Invented reports must never mix with real ones, so the folder must be new or a demo's.
    path, text = home / FILE_NAME, demo_settings()
    if not (path.exists() and text.splitlines()[0] in path.read_text(encoding="utf-8")):
        if home.exists() and any(home.iterdir()):
            raise BadInputError(
                f"{home} holds something other than a demo. Give --home a new folder."
            )
        make_home(home)
        write_atomically(path, text.encode())
    os.environ["CLOUDIR_HOME"] = str(home)
    from cloudir.flows.demo import demo

    return launch(load_settings(), demo)


def check_import(settings: Settings, source: str, labeller: str | None) -> None:
    check_source(settings, source)
    if labeller:
        language_model(settings, labeller, "label")
        if not settings.may_read(labeller, source, private=True):
            raise BadInputError(settings.why_withheld(labeller, source))


def preview_reports(
    settings: Settings, source: str, reports: Sequence[ImportedReport], labeller: str | None
) -> tuple[Rows, list[Problem]]:
    """Returns the sheet, and a labeller's problems. Only that labeller's replies are stored."""
    from cloudir.dataset.dry_run import sheet_of

    problems: list[Problem] = []
    if not labeller:
        return sheet_of(settings, source, reports), problems
    from cloudir.tasks.items import write_cases

    def write(scratch: Store) -> None:
        problems.extend(write_cases.fn(settings, _named(labeller, source, reports), scratch))

    with job_lock(settings.home, "crawl"), watchdog():
        store = Store(settings.home)
        with store.transaction() as session:
            register(session, settings, source)  # so that `sources remove` finds the replies
        rows = sheet_of(settings, source, reports, write)
        store.publish()
    return rows, problems


def import_reports(
    settings: Settings, source: str, reports: Sequence[ImportedReport], labeller: str | None = None
) -> tuple[Rows, int, list[Problem]]:
    """Returns each report's outcome, how many were new or changed, and the flow's problems."""
    with job_lock(settings.home, "crawl"):
        changed = save_reports(Store(settings.home), settings, source, reports)
    problems = _curate(settings, _named(labeller, source, reports) if labeller else None)
    with reading(settings.home) as session:
        rows = outcomes(session, source, reports)
    return rows, changed, problems


def import_label_files(
    settings: Settings, source: str, files: list[Path]
) -> tuple[Rows, int, list[Problem]]:
    """Returns each incident's outcome, how many were left out, and the flow's problems."""
    records = read_records(files)
    if not (completed := [record for record in records if record.is_completed]):
        raise BadInputError(
            '"is_completed" is false for every incident, so none is a consensus. '
            "Set it to true for those that people have agreed on."
        )
    imported = import_records(settings, source, completed)
    problems = _curate(settings)
    with reading(settings.home) as session:
        rows = session.rows("paper.outcomes", source=source, incident_ids=list(imported))
    for row in rows:
        row |= imported[row["incident_id"]]
    return rows, len(records) - len(completed), problems


def _named(labeller: str, source: str, reports: Sequence[ImportedReport]) -> Named:
    return Named(labeller, source, [text_hash(each.incident.incident_id) for each in reports])


def _curate(settings: Settings, named: Named | None = None) -> list[Problem]:
    from cloudir.flows.crawl import curate_imports

    return launch(settings, curate_imports, named)

"""The items that an import would give, as rows of a sheet that can be edited and imported."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cloudir.atomic import copy_atomically
from cloudir.dataset import events, items
from cloudir.importing.reading import ImportedReport
from cloudir.importing.sheets import findings_cell
from cloudir.importing.storage import outcomes, save_reports
from cloudir.labelling import default_labeller
from cloudir.records import TASKS
from cloudir.settings import Settings
from cloudir.store.files import locked, log_of, scratch_folder
from cloudir.store.live import Store
from cloudir.validation.checks import check_incidents

Row = dict[str, Any]


def sheet_of(
    settings: Settings,
    source: str,
    reports: Sequence[ImportedReport],
    write_cases: Callable[[Store], None] | None = None,
) -> list[Row]:
    """Import into a copy of the store, so that earlier corrections show."""
    real = Store(settings.home)
    with scratch_folder(settings.home) as folder:
        store = Store(folder)
        if real.live_path.exists():
            with locked(real.live_path):
                for path in filter(Path.exists, (real.live_path, log_of(real.live_path))):
                    copy_atomically(path, store.live_path.with_name(path.name))
        save_reports(store, settings, source, reports)
        check_incidents(store)
        events.assign_posts(store)
        default_labeller.label_pending(store, settings.labelling, source)
        if write_cases:
            write_cases(store)
        items.bring_up_to_date(store)
        with store.transaction() as session:
            given = outcomes(session, source, reports)
            found = {
                row["incident_id"]: row
                for row in session.rows("importing.proposals", source=source)
            }
    return [_row(outcome, found[outcome["incident_id"]]) for outcome in given]


def _row(outcome: Row, incident: Row) -> Row:
    """A held reference is only quoted, so that importing the sheet unread does not release it."""
    proposals = incident["proposals"] or []
    included = {
        each["task"]: each["reference"] for each in proposals if each["outcome"] == "included"
    }
    reasons = [
        f"{each['reason']} Held as {each['task']}: {each['reference']}"
        if each["reference"]
        else each["reason"]
        for each in proposals
        if each["task"] not in included
    ]
    return {
        "incident_id": outcome["incident_id"],
        "title": outcome["title"],
        "date": incident["started_at"],
        "input": incident["symptoms"] or "",
        **{task: included.get(task) for task in TASKS},
        "items": outcome["items"],
        "reason": " ".join(reasons) or outcome["reason"],
        "findings": findings_cell(incident["findings"] or []),
    }

"""What an incident would give, without storing it."""

from cloudir.labelling.default_labeller import label
from cloudir.labelling.storage import MainPost
from cloudir.records import Incident, Task
from cloudir.settings.labelling import Screen
from cloudir.validation.language import is_english


def tasks_with_items(incident: Incident, screen: Screen) -> set[Task]:
    """By the default labeller, and as if no other post were about the same event."""
    if incident.is_open or incident.is_maintenance or not is_english(incident.report):
        return set()
    case = label(MainPost("", incident.incident_id, 1, incident.report), screen).case
    return {task for task, each in case.references.items() if each.outcome == "included"}

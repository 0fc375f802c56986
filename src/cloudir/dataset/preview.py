"""What an incident would give, without storing it."""

from cloudir.dataset.proposals import Labelled, propose
from cloudir.labelling.storage import MainPost, label_by_rules
from cloudir.records import Incident, Task
from cloudir.settings.labelling import Screen
from cloudir.validation.language import is_english


def tasks_with_items(incident: Incident, screen: Screen) -> set[Task]:
    """By the automatic labeller, and as if no other post were about the same event."""
    if incident.is_open or incident.is_maintenance or not is_english(incident.report):
        return set()
    label = label_by_rules(MainPost("", incident.incident_id, 1, incident.report, ""), screen)
    proposals = propose(
        Labelled(label.label_id, "", incident.title, incident.report, label.texts, label.spans)
    )
    return {proposal.task for proposal in proposals if proposal.outcome == "included"}

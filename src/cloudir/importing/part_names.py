"""What teams call the parts of a postmortem, in columns and in headings."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cloudir.errors import BadInputError
from cloudir.importing.tables import column_name
from cloudir.records import FIELDS, TASKS
from cloudir.settings.section import unknown_name

# Where a file has several of a part's names, the earliest here wins.
_USUAL = {
    "title": "title incident_title name incident_name subject headline short_description incident",
    "id": "id incident_id postmortem_id incident_number incident_no key issue_key ticket ticket_id "
    "number no ref reference incident",
    "date": "started_at start start_time start_date started began date incident_date "
    "date_of_incident occurred occurred_at when opened opened_at created created_at timestamp",
    "end": "ended_at end end_time end_date ended resolved_at closed_at",
    "severity": "severity sev priority",
    "url": "url link",
    "summary": "summary incident_summary executive_summary what_happened overview tl_dr tldr "
    "description incident_description",
    "impact": "impact customer_impact user_impact business_impact",
    "root_cause": "root_cause root_causes rootcause root_cause_analysis rca cause causes "
    "what_went_wrong what_went_wrong_and_why why_it_happened",
    "mitigation": "mitigation mitigations mitigation_steps resolution remediation fix recovery "
    "solution how_we_fixed_it how_did_we_respond actions_taken",
    "prevention": "prevention action_items follow_up follow_ups follow_up_actions next_steps "
    "preventive_actions corrective_actions long_term_mitigation",
    "diagnosis": "diagnosis symptoms",
    "workaround": "workaround",
    "report": "report postmortem body text content details",
}


class PartNames:
    def __init__(self, mappings: Sequence[str] = ()) -> None:
        """Each mapping is `PART=NAME`, and wins over the usual names."""
        self.mapped = dict(map(_mapping, mappings))
        self.matched: set[str] = set()
        self._names = {
            part: [name for name in usual.split() if name not in self.mapped.values()]
            for part, usual in _USUAL.items()
        }
        for part, name in self.mapped.items():
            self._names[part].insert(0, name)
        self.known = {name for names in self._names.values() for name in names}

    def of(self, heading: str) -> str:
        """The known name in a heading, as in "2. Root cause (draft)", or else the whole heading."""
        first_half = column_name(re.split(r"[(&/]", heading)[0])
        names = [column_name(heading), re.sub(r"^(\d+_)+|_(utc|s|and_.*)$", "", first_half)]
        return next((name for name in names if name in self.known), names[0])

    def is_answer(self, name: str) -> bool:
        return any(name in self._names[task] for task in TASKS)

    def is_prose(self, name: str) -> bool:
        return any(name in self._names[field] for field in FIELDS)

    def parts(self, present: Iterable[str]) -> Mapping[str, str]:
        """The part that each of these names stands for, if it stands for one."""
        left, parts = set(present), {}
        for part, names in self._names.items():
            if name := next((name for name in names if name in left), None):
                parts[name] = part
                left.remove(name)
        self.matched.update(parts)
        return parts


def _mapping(text: str) -> tuple[str, str]:
    part, _, name = map(column_name, text.partition("="))
    if not name:
        raise BadInputError(f'--map {text}: write it as PART=NAME, such as "root_cause=Why".')
    if part not in _USUAL:
        raise BadInputError(f"--map {text}: {unknown_name('part', part, list(_USUAL))}")
    return part, name

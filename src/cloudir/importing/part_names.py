"""What teams call the parts of a postmortem, in columns and in headings."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cloudir.errors import BadInputError
from cloudir.importing.tables import column_name
from cloudir.records import FIELDS, TASKS
from cloudir.settings.section import unknown_name

TIMELINE, LESSONS, BYLINE = "timeline", "lessons", "byline"
# Where a file has several of a part's names, the earliest here wins.
_USUAL = {
    "title": "title incident_title name incident_name subject headline short_description incident",
    "id": "id incident_id postmortem_id incident_number incident_no key issue_key ticket ticket_id "
    "number no ref reference incident",
    "date": "started_at start start_time start_date started began date incident_date "
    "date_of_incident occurred occurred_at when opened opened_at created created_at timestamp "
    "created_on created_date created_time",
    "end": "ended_at end end_time end_date ended resolved_at closed_at resolved resolutiondate",
    "severity": "severity sev priority",
    "url": "html_url url link",
    "summary": "summary incident_summary executive_summary what_happened overview tl_dr tldr "
    "description incident_description",
    "impact": "impact customer_impact user_impact business_impact",
    "root_cause": "root_cause root_causes rootcause root_cause_analysis rca cause causes "
    "what_went_wrong what_went_wrong_and_why why_it_happened cause_notes",
    "mitigation": "mitigation mitigations mitigation_steps resolution remediation fix recovery "
    "solution how_we_fixed_it how_did_we_respond actions_taken resolution_notes close_notes "
    "fix_notes",
    "prevention": "prevention action_items follow_up follow_ups follow_up_actions next_steps "
    "preventive_actions corrective_actions long_term_mitigation",
    "diagnosis": "diagnosis symptoms",
    "workaround": "workaround",
    "report": "report postmortem body text content details",
    BYLINE: BYLINE,
}
_LONGEST_HEADING = 200
# Headings that are no usual name, by the name that they stand for. The first that fits wins.
_HEADINGS = {
    TIMELINE: r"(.*_)?(time_?line|chronology)(_.*)?|(key|sequence_of)_events|event_log",
    LESSONS: r"(.*_)?(lessons?|learnings?|takeaways?|retrospective|lucky|luck)(_.*)?"
    r"|(.*_)?contributing_factors?|what_(we_learn.*|went_(well|right|poorly|badly))"
    r"|(what|things)_.*(go|went|gone|done|do)_(so_|too_)?(well|better|differently)",
    "prevention": r"(.*_)?(action_items?|follow_?ups?|prevention|improvements?|to_?dos?)(_.*)?"
    r"|((how|what|corrective)_.*_)?prevent[a-z]*(_.*)?"
    r"|(long|medium)_term.*|(future|planned|review|remaining)_[a-z]+|(going|moving)_forward",
    "root_cause": r"((the|identified|probable|likely|underlying|technical|primary|incident)_)*"
    r"(root_)?causes?(_(analysis|summary|details|identification|of_.*))?"
    r"|(why|how)_(did_)?(it|this)_happen(ed)?",
    "mitigation": r"((the|our|immediate|incident|technical|short_term)_)*"
    r"(resolution|mitigation|remediation|fix|solution)(s|_steps|_summary|_details|_applied)?"
    r"|how_(did_)?(we|it_was|was_it)_(fix|resolv|mitigat)[a-z]*(_it)?|steps_taken",
    "summary": r"(the|issue|problem|outage|event|brief|short|high_level)_(summary|description)"
    r"|(incident|issue|outage)_overview|summary_of_.*|abstract|synopsis",
    "impact": r"(the|incident|service|client)_impact|impacts|impact_(on|to|summary)(_.*)?",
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
        self._parts = {name: part for part, names in self._names.items() for name in names}
        self.known = set(self._parts)

    def of(self, column: str) -> str:
        """The known name in a column's, as in "2. Root cause (draft)", or else all of that."""
        first_half = column_name(re.split(r"[(&/]", column)[0])
        shortened = re.sub(r"^(\d+_)+|^custom_field_|_(utc|s|and_.*)$", "", first_half)
        names = [column_name(column), shortened]
        return next((name for name in names if name in self.known), names[0])

    def of_heading(self, heading: str) -> str:
        """As `of`, for the freer wording of documents."""
        name = self.of(heading[:_LONGEST_HEADING])
        if name in self.known:
            return name
        bare = re.sub(r"^(\d+_)+", "", column_name(heading[:_LONGEST_HEADING].partition("(")[0]))
        if bare.count("_") > 6 or heading[:4].isdigit():
            return name  # a sentence, or a title with its date
        return next((key for key, words in _HEADINGS.items() if re.fullmatch(words, bare)), name)

    def part(self, name: str) -> str | None:
        return self._parts.get(name)

    def is_answer(self, name: str) -> bool:
        return self.part(name) in TASKS

    def is_prose(self, name: str) -> bool:
        return self.part(name) in FIELDS

    def is_fact(self, name: str) -> bool:
        """Whether it names a part of one line, such as the date."""
        return self.part(name) not in (None, "report", *FIELDS)

    def is_heading(self, name: str) -> bool:
        return name in self.known or name in (TIMELINE, LESSONS)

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

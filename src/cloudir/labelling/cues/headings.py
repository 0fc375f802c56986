"""What a heading announces. The first entry that matches wins."""

from typing import Literal

from cloudir.labelling.cues import phrases
from cloudir.records import Field

# Prose is read by its cues alone, a timeline only for what was done, and an aside not at all.
Section = Field | Literal["prose", "timeline", "aside"]

_TABLES: dict[Section, str] = {
    "aside": r"""
        feedback, communicat\w+, how can (our )?customers, references?, sla credits?, appendix
        ^(incident |impact |re\w+ )?(start|end)( and end)?( time)?$, duration, date/time, ^date$
        ^background, ^detection, ^authors?, ^owners?, ^severity, ^status$, went well, got lucky
        scope exclusions?, supporting information, ^title$, ^next update, ^links$
    """,
    "root_cause": r"""
        root[- ]?causes?, went wrong, ^(the |probable |likely |underlying )?causes?, ^rca$
        (why|how) (did )?(it|this) happen(ed)?, what caused, ^triggers?$, contributing factors?
        (five|5) whys, ^fault$, ^why$
    """,
    "prevention": r"""
        ^(future |long[- ]term |further )?prevent\w+, next steps?, less likely, remedial actions?
        action items?, follow[- ]?ups?$, ^follow[- ]?up, lessons?, learnings, what happens next
        (going|moving|path) forward, long[- ]term, corrective, improvements?, gone better
        what (we are|we.re|are we) (doing|changing), future work, what.s next, in closing
    """,
    "mitigation": r"""
        mitigations?$, ^mitigations?, remediations?, resolution, ^recovery, respon(d|ded|se)$
        ^(the )?(fix|solution), how (did )?we (fix|resolv|mitigat)\w*, what we did
        (actions?|steps) taken, how (it was|was it) (fix|resolv)ed
    """,
    "timeline": r"timeline, chronology, sequence of events",
    "summary": r"summary, what happened, overview, ^introduction, tl;?dr, impact statement",
    "impact": r"impact, affected, ^regions?, ^zones?, ^locations?, how customers experienced",
    "diagnosis": r"diagnosis, symptoms?",
    "workaround": r"workarounds?",
    "prose": r"""
        description, incident report, post[- ]?mortem, ^(additional )?(details|information)
        ^updates?$, ^note$, current status, conclusion
    """,
}

# Where remedy and prevention share a heading, a sentence such as this parts them.
PLANS_FOLLOW = phrases(r"""
    committed to, taking ~1 steps to improve
    (are|is|will)( be)? \w+ the following ~1 (actions|steps)
""")

HEADINGS = {section: phrases(table) for section, table in _TABLES.items()}

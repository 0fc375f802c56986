"""Recognise a heading, marked up or not, and the section that it opens."""

import re
from functools import lru_cache
from typing import Literal

from cloudir.labelling.words import phrases
from cloudir.records import Field

Section = Field | Literal["title", "prose", "timeline", "aside"]

# The first entry that matches wins.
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
_HEADINGS = {section: phrases(table) for section, table in _TABLES.items()}
_INLINE = re.compile(r"([A-Z][A-Za-z /&()'’-]{2,45})(?:[:?] +|:$| [-–—] +)")
_LONGEST_WORDS = 16
_LONGEST_UNMARKED_WORDS = 5


@lru_cache(maxsize=4096)
def heading_in(text: str, opens_line: bool) -> tuple[Section | None, int]:
    """The section that a sentence opens, if it is a known one, and the length of its heading."""
    if text.startswith("## "):
        if len(text.split()) <= _LONGEST_WORDS:
            return _section_of(text[3:]), len(text)
        return None, len("## ")
    if (inline := _INLINE.match(text)) and (section := _unmarked(inline[1])):
        return section, inline.end()
    if opens_line and not text.endswith((".", "!")) and (section := _unmarked(text)):
        return section, len(text)
    return None, 0


def _unmarked(text: str) -> Section | None:
    is_short = len(text.split()) <= _LONGEST_UNMARKED_WORDS
    is_statement = re.search(r"\d|\b(?:is|are|was|were|has|have|been)\b", text)
    return _section_of(text) if is_short and not is_statement else None


def _section_of(heading: str) -> Section | None:
    words = re.sub(r"^[\d. ]+|\(.*?\)|[?:]", "", heading).strip()
    return next((section for section, cue in _HEADINGS.items() if cue.search(words)), None)

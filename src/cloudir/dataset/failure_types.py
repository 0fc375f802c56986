"""Sort a cause into one of the paper's kinds of failure."""

from collections import Counter

from cloudir.labelling.cues import phrases
from cloudir.labelling.cues.faults import CHANGE, FAULTS, OUTSIDER

# What decides when the cause names no known fault. The first that matches wins.
_HINTS = [
    ("configuration", phrases(r"config\w*, settings?, rules?, permissions?, flags?")),
    ("configuration", phrases(r"certificates?, credentials?, passwords?")),
    ("software_bug", CHANGE),
    ("software_bug", phrases(r"code, logic, deploy\w*, roll-?outs?, releases?, crash\w*")),
    ("resource_exhaustion", phrases(r"capacity, load, traffic, memory, cpu, quotas?, limits?")),
    ("infrastructure", phrases(r"network\w*, power, disks?, (file)?servers?, hosts?, datacenter")),
]


def failure_type(cause: str) -> str:
    """The kind whose faults the cause names most. Early ones weigh more, as effects come later."""
    named = sorted(
        (match.end(), kind) for kind, cue in FAULTS.items() for match in cue.finditer(cause)
    )
    outsider = OUTSIDER.search(cause)
    if outsider and (not named or outsider.start() < named[0][0]):
        return "dependency"
    votes: Counter[str] = Counter()
    for place, (_, kind) in enumerate(named):
        votes[kind] += 3 if place == 0 else 2
    hinted = (kind for kind, cue in _HINTS if cue.search(cause))
    return votes.most_common()[0][0] if votes else next(hinted, "other")

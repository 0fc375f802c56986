"""Take the fields that a post's headings announce."""

from cloudir.labelling.causes import Evidence, evidence_of_cause, faults_in, is_specific
from cloudir.labelling.cues.causes import UNKNOWN
from cloudir.labelling.cues.fixes import DEED, FUTURE, ONGOING, PLANS
from cloudir.labelling.cues.symptoms import RECOVERY
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.plans import set_plans_aside
from cloudir.labelling.reading import Reading


def read_sections(reading: Reading) -> None:
    for name in ("prevention", "diagnosis", "workaround"):
        reading.fields[name] += reading.under(name)

    title = reading.title
    cause = [each for each in reading.under("root_cause") if not _is_remedy(each.text, title)]
    claims = [each.text for each in cause if not UNKNOWN.search(each.text)]
    if any(faults_in(claim) or is_specific(claim, title) for claim in claims):
        reading.fields["root_cause"], reading.cause = cause, Evidence.STATED

    response = set_plans_aside(reading, reading.under("mitigation"))
    if deeds := [each for each in response if _is_deed(each.text)]:
        # Bullets there are a timeline, most of which is how the incident was noticed.
        reading.fields["mitigation"] = [s for s in response if s in deeds or not s.is_bullet]
        reading.fix = Evidence.STATED


def _is_remedy(text: str, title: str) -> bool:
    is_fix = evidence_of_fix(text) == Evidence.STATED and RECOVERY.search(text)
    is_plan = FUTURE.search(text) and (PLANS.search(text) or ONGOING.search(text))
    return bool(is_fix or is_plan) and evidence_of_cause(text, title) < Evidence.STATED


def _is_deed(text: str) -> bool:
    """Under a heading that announces the remedy, even "we deployed a hotfix" is one."""
    return bool(evidence_of_fix(text) or DEED.search(text))

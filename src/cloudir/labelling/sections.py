"""Take the fields that an update's headings announce."""

from cloudir.labelling.causes import Evidence, evidence_of_cause, faults_in, is_specific
from cloudir.labelling.cues.causes import UNKNOWN
from cloudir.labelling.cues.fixes import BESIDE_THE_POINT, DEED, FUTURE, ONGOING, PLANS
from cloudir.labelling.cues.stock import PAST
from cloudir.labelling.cues.symptoms import RECOVERY, RESPONSE
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.outline import Sentence
from cloudir.labelling.plans import set_plans_aside
from cloudir.labelling.reading import Reading
from cloudir.labelling.words import informative_words

_SURELY = 0.6


def read_sections(reading: Reading) -> None:
    for name in ("prevention", "diagnosis", "workaround"):
        reading.fields[name] += reading.under(name)

    title = reading.title
    cause = [each for each in reading.under("root_cause") if not _is_remedy(reading, each)]
    claims = [each.text for each in cause if not UNKNOWN.search(each.text)]
    if any(faults_in(claim) or is_specific(claim, title) for claim in claims):
        reading.fields["root_cause"], reading.cause = cause, Evidence.STATED

    response = set_plans_aside(reading, reading.under("mitigation"))
    deeds = [each for each in response if evidence_of_fix(each.text) or DEED.search(each.text)]
    if deeds or _says_something([each.text for each in response if not each.is_bullet]):
        # Bullets there are a timeline, most of which is how the incident was noticed.
        reading.fields["mitigation"] = [s for s in response if s in deeds or not s.is_bullet]
        reading.fix = Evidence.STATED


def _is_remedy(reading: Reading, sentence: Sentence) -> bool:
    text, title = sentence.text, reading.title
    is_fix = evidence_of_fix(text) == Evidence.STATED and bool(RECOVERY.search(text))
    if not reading.under("mitigation"):  # then the two may share a heading
        is_fix = is_fix or reading.roles[sentence].fix >= _SURELY
    is_plan = FUTURE.search(text) and (PLANS.search(text) or ONGOING.search(text))
    return bool(is_fix or is_plan) and evidence_of_cause(text, title) < Evidence.STATED


def _says_something(response: list[str]) -> bool:
    """Under a heading that announces the remedy, any event counts, unless recovery came unaided."""
    events = (text for text in response if PAST.search(text) and not RESPONSE.search(text))
    is_specific_event = any(len(informative_words(RECOVERY.sub("", text))) > 1 for text in events)
    return is_specific_event and not any(map(BESIDE_THE_POINT.search, response))

"""Find the cause and the fix where no heading announces them."""

from cloudir.labelling.causes import Evidence, evidence_of_cause
from cloudir.labelling.cues.causes import BECAUSE, OWN_CHANGE, THIS_CAUSED
from cloudir.labelling.cues.fixes import DONE_SINCE, ENDED_BY
from cloudir.labelling.cues.symptoms import ABOUT_USERS, ADVICE, RECOVERY, RESPONSE, SUFFERING
from cloudir.labelling.fixes import evidence_of_fix, tells_of_deed
from cloudir.labelling.outline import Sentence
from cloudir.labelling.reading import Reading
from cloudir.labelling.words import informative_words

# How sure the sentence model must be of a sentence next to a cued one, and of one on its own.
_TO_GO_ON, _TO_ADD = 0.4, 0.55
_SURELY = 0.75
# In a write-up of this many sentences or more, the fix may take several of them.
_LONG_WRITE_UP = 12


def find_cause(reading: Reading, narrative: list[Sentence]) -> None:
    weighed = [_weigh_cause(reading, narrative, number) for number in range(len(narrative))]
    reading.cause = max(weighed, default=Evidence.NONE)
    chosen = reading.fields["root_cause"]
    for number, sentence in enumerate(narrative if reading.cause else ()):
        if chosen and _is_fix(sentence.text, weighed[number]):
            continue
        if weighed[number] < reading.cause == Evidence.STATED and _tells_of_harm(sentence.text):
            continue
        is_cause = weighed[number] >= min(reading.cause, Evidence.IMPLIED)
        if not is_cause and number and reading.is_write_up and sentence.section != "impact":
            goes_on = chosen[-1:] == [narrative[number - 1]] or weighed[number]
            least = _TO_GO_ON if goes_on else _TO_ADD
            is_cause = reading.roles[sentence].cause >= least and not _is_fix(sentence.text)
        if is_cause:
            chosen.append(sentence)


def find_fix(reading: Reading, narrative: list[Sentence]) -> None:
    weighed = {sentence: _weigh_fix(reading, sentence) for sentence in narrative}
    best = max(weighed.values(), default=Evidence.NONE)
    if best < (Evidence.MENTIONED if reading.is_write_up and reading.cause else Evidence.IMPLIED):
        return
    reading.fix, chosen = best, reading.fields["mitigation"]
    is_long = len(reading.update) >= _LONG_WRITE_UP
    for number, sentence in enumerate(narrative):
        is_fix = bool(weighed[sentence])
        if not is_fix and reading.is_write_up and sentence not in reading.fields["root_cause"]:
            goes_on = (
                chosen[-1:] == [narrative[number - 1]] and len(informative_words(sentence.text)) > 2
            )
            least = _TO_ADD if is_long else _SURELY
            is_fix = (is_long or goes_on) and reading.roles[sentence].fix >= least
        if is_fix:
            chosen.append(sentence)


def _weigh_fix(reading: Reading, sentence: Sentence) -> Evidence:
    evidence, causes = evidence_of_fix(sentence.text), reading.fields["root_cause"]
    if evidence == Evidence.STATED:
        return evidence
    if sentence in causes or sentence.section == "impact":
        return Evidence.NONE
    if not reading.is_write_up:
        return evidence
    roles = reading.roles[sentence]
    # What the team did before the cause is given mostly led to the fault, and is no fix.
    is_early = bool(causes) and sentence < causes[0] and roles.fix < _TO_ADD
    if is_early or max(roles.cause, roles.symptom) >= _TO_ADD:
        return Evidence.NONE
    if not evidence and roles.fix >= _TO_GO_ON and tells_of_deed(sentence.text):
        return Evidence.MENTIONED
    return evidence


def _weigh_cause(reading: Reading, narrative: list[Sentence], number: int) -> Evidence:
    sentence = narrative[number]
    text = sentence.text
    evidence = evidence_of_cause(text, reading.title)
    if evidence and ADVICE.search(text):
        return Evidence.NONE
    if evidence == Evidence.STATED:
        return evidence
    if sentence.section == "impact" or (evidence and evidence_of_fix(text) == Evidence.STATED):
        return Evidence.NONE
    if evidence == Evidence.IMPLIED:
        return evidence
    if not (reading.is_write_up and _could_explain(text)):
        return Evidence.NONE
    is_blamed = any(THIS_CAUSED.match(each.text) for each in narrative[number + 1 : number + 2])
    if is_blamed or (evidence and OWN_CHANGE.search(text)):
        return Evidence.IMPLIED
    roles = reading.roles[sentence]
    if evidence:
        return evidence if number == 0 or roles.cause > roles.symptom else Evidence.NONE
    # With no cue at all, a cause is known by its sound and its place: before the remedy.
    is_mended_later = any(evidence_of_fix(each.text) for each in narrative[number + 1 : number + 9])
    is_cause = number > 0 and roles.cause >= _TO_ADD and is_mended_later
    return Evidence.MENTIONED if is_cause else Evidence.NONE


def _tells_of_harm(text: str) -> bool:
    return bool(ABOUT_USERS.match(text) and SUFFERING.search(text))


def _could_explain(text: str) -> bool:
    """Whether a sentence is about the system, and not about its users or its recovery."""
    if any(cue.search(text) for cue in (RECOVERY, RESPONSE, SUFFERING)) or DONE_SINCE.match(text):
        return False
    return evidence_of_fix(text) < Evidence.STATED and len(informative_words(text)) > 2


def _is_fix(text: str, as_cause: Evidence = Evidence.NONE) -> bool:
    """Whether a sentence is the remedy, though it may name the fault that it removed."""
    if BECAUSE.search(text):
        return False
    least = Evidence.MENTIONED if OWN_CHANGE.search(text) else Evidence.IMPLIED
    is_deed = evidence_of_fix(text) >= least or DONE_SINCE.match(text)
    return bool(ENDED_BY.search(text) or (is_deed and as_cause < Evidence.STATED))

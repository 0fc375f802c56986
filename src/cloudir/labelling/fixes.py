"""Whether a sentence says what was done to end an incident."""

from functools import lru_cache

from cloudir.labelling.causes import Evidence
from cloudir.labelling.cues import fixes
from cloudir.labelling.cues.faults import PART
from cloudir.labelling.cues.symptoms import ADVICE, RECOVERY
from cloudir.labelling.words import informative_words


@lru_cache(maxsize=4096)
def evidence_of_fix(sentence: str) -> Evidence:
    link = fixes.ENDED_BY.search(sentence)
    if ADVICE.search(sentence) and not link:
        return Evidence.NONE
    if link and _says_what(sentence[link.end() :], 1):
        return Evidence.STATED
    if fixes.BESIDE_THE_POINT.search(sentence):
        return Evidence.NONE
    if fixes.UNDOING.search(sentence):
        return Evidence.STATED
    purpose = fixes.TO_END.search(sentence)
    if (action := fixes.ACTION.search(sentence)) and _says_what(sentence[action.start() :], 2):
        return Evidence.STATED if purpose else Evidence.IMPLIED
    if (handed := fixes.DELIVERY.search(sentence)) and _says_what(sentence[handed.start() :], 3):
        return Evidence.STATED if purpose else Evidence.MENTIONED
    if fixes.PLANS.search(sentence) or fixes.ONGOING.search(sentence):
        return Evidence.NONE
    if purpose and PART.search(sentence[: purpose.start()]):
        return Evidence.IMPLIED
    if (passive := fixes.PASSIVE_ACTION.search(sentence)) and _says_what(sentence, 2):
        worked = purpose or RECOVERY.search(sentence, passive.end())
        return Evidence.IMPLIED if worked else Evidence.MENTIONED
    return Evidence.NONE


def tells_of_deed(sentence: str) -> bool:
    """Whether the team did anything but look, which is a remedy where the context says so."""
    deed = fixes.DEED.search(sentence)
    is_beside_the_point = ADVICE.search(sentence) or fixes.BESIDE_THE_POINT.search(sentence)
    return bool(deed and not is_beside_the_point and _says_what(sentence[deed.start() :], 2))


def _says_what(phrase: str, least_words: int) -> bool:
    """Whether there is more to it than "a fix has been implemented"."""
    problem = fixes.PROBLEM_AGAIN.search(phrase, len("in order to"))
    rest = RECOVERY.sub(
        " ", fixes.ANY_FIX.sub(" ", phrase[: problem.start()] if problem else phrase)
    )
    return bool(PART.search(rest)) or len(informative_words(rest)) >= least_words

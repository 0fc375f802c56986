"""Shorten a cause or a mitigation to about 100 tokens, and keep what is specific in it."""

import re
from collections.abc import Callable, Sequence

from cloudir.dataset.clauses import capitalised, shortened
from cloudir.dataset.inputs import statements
from cloudir.labelling.causes import Evidence, evidence_of_cause, faults_in, is_specific
from cloudir.labelling.cues.causes import BECAUSE, UNKNOWN
from cloudir.labelling.cues.fixes import TO_END
from cloudir.labelling.cues.symptoms import AUDIENCE, RECOVERY, RESPONSE, SYMPTOM
from cloudir.labelling.fixes import evidence_of_fix
from cloudir.labelling.words import informative_words, words_of
from cloudir.records import Task

MOST_WORDS = 85
LONGEST_WORDS = 100

_OPENING = re.compile(
    r"(?:(?:from|upon|after|on|based on) (?:\w+ ){0,3}(?:analysis|investigation|review),? )?"
    r"(?:(?:we|our \w+|\w* ?engineers|\w* ?(?:investigation|analysis)) (?:have |has )?"
    r"(?:determined|identified|found|discovered|confirmed|indicates|showed|revealed) that )?",
    re.IGNORECASE,
)
_MOMENT = (
    r"(?:on|at|by|between|from|starting|beginning|around|approximately|about|and|to|of|the|@|UTC|GMT"
    r"|[PECM][SD]?T|US/Pacific|[ap]m|\d[\d:/-]*(?:st|nd|rd|th)?|[a-z]{3,6}day"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)"
)
_WHEN = re.compile(
    rf"(?=(?:on|at|by|between|from|starting|beginning|around)\b|\d)(?:{_MOMENT},? )*"
    r"(?:UTC|GMT|[PECM][SD]?T|US/Pacific|20\d\d|\d+:\d\d(?! [ap]m))(?:,| [-–—]|:)? ",
    re.IGNORECASE,
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|began|became|took|led|(?<!is )(?<!are )(?<!be )\w{3,}ed)\b"
)
_PRESENT = re.compile(r"\b(?:is|are|uses|provides|relies|has|have|can|will|typically|normally)\b")
_THEN = re.compile(r"(?:, (?:and|when|so|at which point)|,? until) (?=(?:we|the|our|engineers) )")
_BACK = re.compile(r"\b(?:it|them|this|these|that|those)\b")
_IN_VAIN = re.compile(
    r"did not|didn.t|not success|ineffective|unsuccessful|attempt|no effect|initially"
)


def shorten(task: Task, passages: Sequence[str]) -> str:
    sentences = statements(passages) or [" ".join(passages)]
    trim, weigh = (
        (_cause_alone, _cause_weight) if task == "root_cause" else (_fix_alone, _fix_weight)
    )
    chosen = _most_telling(sentences, weigh)
    first, *rest = [sentences[number] for number in chosen]
    if rest and rest[-1].endswith(":"):  # it announces what did not fit
        rest.pop()
    text = re.sub(":$", ".", " ".join([trim(first), *map(_undated, rest)]))
    return shortened(text, LONGEST_WORDS)


def _most_telling(sentences: list[str], weigh: Callable[[str], float]) -> list[int]:
    """The numbers of the weightiest sentences that fit, in order. Early ones win a tie."""
    weights = [weigh(sentence) for sentence in sentences]
    for number, following in enumerate(sentences[1:]):
        if following.startswith(("This ", "These ")) and weights[number] > 0:
            weights[number] = max(weights[number], weights[number + 1] - 0.1)
    ranked = sorted(range(len(sentences)), key=lambda n: 2 * n / len(sentences) - weights[n])
    chosen: list[int] = []
    room = MOST_WORDS
    for number in ranked:
        length = len(words_of(_undated(sentences[number])))
        if not chosen or (length <= room and weights[number] > 0):
            chosen.append(number)
            room -= length
    return sorted(chosen)


def _cause_weight(sentence: str) -> float:
    faults = {fault[0].lower() for fault in faults_in(sentence)}
    evidence = evidence_of_cause(sentence, "")
    is_background = (
        _PRESENT.search(sentence) and not _PAST.search(sentence) and evidence < Evidence.STATED
    )
    is_verdict = re.search(r"root cause|(caused|triggered) by|the trigger", sentence)
    is_aftermath = (
        RECOVERY.search(sentence) or AUDIENCE.search(sentence) or UNKNOWN.search(sentence)
    )
    weight = 0.5 + evidence / 2 + min(len(faults), 3) + 1.5 * bool(is_verdict)
    is_remedy = evidence_of_fix(sentence) == Evidence.STATED and not is_verdict
    return weight - 4 * bool(is_background or is_remedy) - bool(is_aftermath)


def _fix_weight(sentence: str) -> float:
    evidence = evidence_of_fix(sentence)
    if not evidence:
        return -1 if RESPONSE.search(sentence) or len(informative_words(sentence)) < 5 else 0
    worked = TO_END.search(sentence) or RECOVERY.search(sentence)
    return evidence + bool(worked) - 4 * bool(_IN_VAIN.search(sentence))


def _cause_alone(sentence: str) -> str:
    """Without the symptom or the stock phrase that leads up to the cause."""
    text = _undated(sentence)
    link = BECAUSE.search(text)
    if not link or faults_in(text[: link.start()]):
        return text
    head, blamed = text[: link.start()], text[link.end() :].lstrip(" :,")
    if link[0].endswith("ing from") and not _PAST.search(head):
        return text  # "Errors originating from the API reached users": the verb is still to come
    if not head and re.match("Due|Because|As|Owing", link[0]):
        # "Due to a full disk, pushes failed."
        cause = blamed.partition(", ")[0]
        return f"{capitalised(cause)}." if cause != blamed and is_specific(cause, "") else text
    is_cause = faults_in(blamed) or is_specific(blamed, "")
    return capitalised(blamed) if is_cause and len(informative_words(head)) < 8 else text


def _fix_alone(sentence: str) -> str:
    """Without the symptom in "Pushes failed until 9:09, when the change was reverted"."""
    text = _undated(sentence)
    for joint in _THEN.finditer(text):
        head, tail = text[: joint.start()], text[joint.end() :]
        is_symptom = SYMPTOM.search(head) and not evidence_of_fix(head)
        if is_symptom and evidence_of_fix(tail) == Evidence.STATED and not _BACK.search(tail):
            return capitalised(tail)
    return text


def _undated(sentence: str) -> str:
    text = sentence
    for opening in (_WHEN, _OPENING):
        if (match := opening.match(text)) and match.end() < len(text):
            text = text[match.end() :]
    return capitalised(text)

"""Whether a sentence names a cause, and where in it the cause stands."""

import re
from enum import IntEnum
from functools import lru_cache

from cloudir.labelling.cues.causes import (
    BECAUSE,
    EFFECT,
    PERHAPS_BECAUSE,
    POINTS_TO,
    SO,
    THE_INCIDENT,
    UNKNOWN,
)
from cloudir.labelling.cues.faults import BLUNDER, CHANGE, FAULTS, PART
from cloudir.labelling.cues.fixes import PLANS, TO_END
from cloudir.labelling.cues.symptoms import RECOVERY, SYMPTOM
from cloudir.labelling.words import informative_words

_CLAUSE_END = re.compile(r"[,;] | (?:which|and (?:we|are|our|is|have)) ")
_NAME = re.compile(r"(?<= )[A-Z]\w+")
_QUOTED = re.compile(r"(?<= )[\"“][^\"“”]{12,200}[\"”]")
_NEAR = 40
_PLAINLY_CAUSAL = re.compile(r"caus|trigger|le[ad]+|result|introduc|broke", re.IGNORECASE)


class Evidence(IntEnum):
    NONE = 0
    MENTIONED = 1  # a fault is named, and tied to nothing
    IMPLIED = 2  # "errors after a deployment"
    STATED = 3  # "errors caused by a deployment"


@lru_cache(maxsize=4096)
def faults_in(text: str) -> tuple[re.Match[str], ...]:
    """The known faults that a text names, outside the error messages that it quotes."""
    text = _QUOTED.sub(lambda quote: " " * len(quote[0]), text)
    return tuple(
        match for cue in (*FAULTS.values(), CHANGE, BLUNDER) for match in cue.finditer(text)
    )


@lru_cache(maxsize=4096)
def evidence_of_cause(sentence: str, title: str) -> Evidence:
    faults = [fault for fault in faults_in(sentence) if not _is_product_name(fault)]
    doubt = UNKNOWN.search(sentence)
    for link in BECAUSE.finditer(sentence):
        head, tail = sentence[: link.start()], sentence[link.end() :]
        is_doubted = doubt and doubt.start() <= link.start() < doubt.end()
        if is_doubted or _explains_no_trouble(link) or THE_INCIDENT.match(tail):
            continue
        blamed = _CLAUSE_END.split(
            tail[: effect.start()] if (effect := EFFECT.search(tail)) else tail
        )[0]
        if any(fault.end() > link.end() for fault in faults) or is_specific(
            blamed, f"{title} {head}"
        ):
            return Evidence.STATED
    if doubt:
        return Evidence.NONE
    for link in SO.finditer(sentence):
        if TO_END.match(sentence, link.start()):
            return Evidence.NONE
        if any(fault.end() <= link.start() for fault in faults):
            return Evidence.STATED if _PLAINLY_CAUSAL.match(link[0]) else Evidence.IMPLIED
        subject = sentence[: link.start()]
        if _PLAINLY_CAUSAL.match(link[0]) and PART.search(subject) and is_specific(subject, title):
            return Evidence.IMPLIED
    for link in PERHAPS_BECAUSE.finditer(sentence):
        is_near = any(0 <= fault.start() - link.end() < _NEAR for fault in faults)
        if is_near and (link.start() or not _explains_no_trouble(link)):
            return Evidence.IMPLIED
    if (hint := POINTS_TO.search(sentence)) and PART.search(sentence, hint.end()):
        return Evidence.IMPLIED if is_specific(sentence[hint.end() :], title) else Evidence.NONE
    return Evidence.MENTIONED if faults else Evidence.NONE


def is_specific(phrase: str, known: str) -> bool:
    """Whether a phrase names more than symptoms, what is known and "an internal issue" do."""
    named = [*PART.finditer(phrase), *_NAME.finditer(phrase)]
    return (
        any(informative_words(each[0], known) for each in named)
        or len(informative_words(phrase, known)) > 1
    )


def _is_product_name(fault: re.Match[str]) -> bool:
    """As in "the Database Migration Service"."""
    return fault.start() > 0 and fault[0].istitle() and fault.re is not FAULTS["dependency"]


def _explains_no_trouble(link: re.Match[str]) -> bool:
    """As in "as a result of rerouting, links are back to normal"."""
    sentence = link.string
    explained = sentence[: link.start()] or sentence.partition(", ")[2]
    is_good_news = RECOVERY.search(explained) or PLANS.search(explained)
    return bool(is_good_news) and not (SYMPTOM.search(explained) or "cause" in link[0].lower())

"""Find what users saw, in any update, and separate it from the rest of its sentence."""

import re
from collections.abc import Collection, Sequence

from cloudir.labelling.roles import Reading
from cloudir.labelling.words import content_words, stem, words_of

# A clause is cut if it reveals an answer with this probability, or with the second one if it also
# has one of that answer's telling words.
_REVEALING, _SUSPECT = 0.35, 0.04
_SYMPTOMATIC = 0.6
_FEWEST_WORDS = 4
_ENOUGH_WORDS = 15
# The share of a sentence's content words that must be new, in the fullest update and in others.
_NEW_IN_MAIN, _NEW_ELSEWHERE = 0.2, 0.5
_DESCRIBING = ("prose", "summary", "impact", "diagnosis")

_STATUS = re.compile(
    r"(?:We|Our \w+|[A-Z]\w+)(?:['’]re|['’]ve| are| is| have| has| can| continue to)"
    r"(?: currently| still| actively| continuing to| aware of,? and(?: is| are)?)*"
    r" (?:investigat(?:e|ing)|looking into|aware(?: of)?|identified|confirm(?:ed)?|received)"
    r" (?!the (?:root )?cause|and )(that )?"
)
_EFFECTS = {
    "caused": r"caus(?:ed|es|ing)(?! by)",
    "resulted in": r"result(?:ed|ing) in",
    "led to": r"le(?:d|ading) to",
    "affected": r"(?:affect|impact)(?:ed|ing)",
    "prevented": r"prevent(?:ed|ing)",
}
_EFFECT = re.compile(rf"(?:which |that )?(?:({')|('.join(_EFFECTS.values())})) ")
_REASON_FIRST = re.compile(r"due to|because|owing to|as a result of|after|following", re.IGNORECASE)
_OPEN_END = re.compile(
    r"(?:,| \([^)]*| (?:was|were|is|are|being|and|an?|the|of|to|at|in|on|during|which|that"
    r"|also|most|even|shortly|soon))+$"
)


def symptoms_in(updates: Sequence[list[Reading]]) -> list[Reading]:
    """The sentences that each add a symptom, starting from the update that has the most."""
    described = [
        [(each, text) for each in update if _describes(each) and (text := symptom_text(each))]
        for update in reversed(updates)
    ]
    described.sort(key=lambda told: -sum(len(text) * each.roles[0].symptom for each, text in told))
    chosen, said, length = list[Reading](), set[str](), 0
    for rank, told in enumerate(described):
        for each, text in told:
            words = content_words(text)
            news = len(words - said)
            if length < _ENOUGH_WORDS and rank == 0:
                is_wanted = news > 0 or not chosen or "not" in text
            elif rank == 0:
                is_wanted = news >= _NEW_IN_MAIN * len(words) and not _is_status(each)
            else:
                least = 1 if length < _ENOUGH_WORDS else max(3, _NEW_ELSEWHERE * len(words))
                is_wanted = news >= least and (length < _ENOUGH_WORDS or not _is_status(each))
            if is_wanted:
                chosen.append(each)
                said |= words
                length += len(text.split())
    return chosen


def symptom_text(reading: Reading, secrets: Collection[str] = ()) -> str:
    """A sentence without its cause, fix or promise, or nothing if no symptom is left.

    `secrets` are the stems of the answers' telling words.
    """
    text, clauses = reading.sentence.text, reading.sentence.clauses
    is_kept = [is_harmless(reading, number, secrets) for number in range(len(clauses))]
    if True not in is_kept:
        return ""
    first = is_kept.index(True)
    last = [*is_kept, False].index(False, first) - 1
    kept = text[clauses[first][0] : clauses[last][1]]
    is_reason_first = _REASON_FIRST.match(text)
    if first and (effect := _EFFECT.match(kept)):
        # "A bad deploy caused errors" gives "An issue caused errors".
        verb = next(verb for verb, found in zip(_EFFECTS, effect.groups(), strict=True) if found)
        kept = f"An issue {verb} {kept[effect.end() :]}"
    elif (first and not (first == 1 and is_reason_first)) or (is_reason_first and last == 0):
        return ""
    if last < len(clauses) - 1:
        kept = _OPEN_END.sub("", kept)
    if status := _STATUS.match(kept):
        kept = kept[status.end() :] if status[1] else f"We are seeing {kept[status.end() :]}"
    return kept if kept == text or len(kept.split()) >= _FEWEST_WORDS else ""


def is_harmless(reading: Reading, clause: int, secrets: Collection[str]) -> bool:
    roles, (start, end) = reading.roles[clause], reading.sentence.clauses[clause]
    has_secret = any(stem(word) in secrets for word in words_of(reading.sentence.text[start:end]))
    is_revealing = roles.revealing >= (_SUSPECT if has_secret else _REVEALING)
    return not is_revealing and roles.symptomatic >= 1 - _SYMPTOMATIC


def _describes(reading: Reading) -> bool:
    sentence = reading.sentence
    is_whole = len(sentence.text.split()) >= _FEWEST_WORDS and not sentence.text.endswith(":")
    is_symptom = max(each.symptomatic for each in reading.roles) >= _SYMPTOMATIC
    return is_whole and is_symptom and sentence.section in _DESCRIBING


def _is_status(reading: Reading) -> bool:
    """Whether it is worded as news of the response, in a way that cannot be taken out."""
    opening = reading.roles[0]
    return opening.notice > opening.symptom and not _STATUS.match(reading.sentence.text)

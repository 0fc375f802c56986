"""Find what users saw, in any update, and separate it from the rest of its sentence."""

import re
from collections.abc import Collection, Sequence
from math import inf

from cloudir.labelling.roles import Reading
from cloudir.labelling.wording import as_statement, is_statement
from cloudir.labelling.words import content_words, stem, words_of

# A clause is cut if it reveals an answer with this probability, by whether it has none, one or
# more of that answer's telling words.
_REVEALING = (0.25, 0.04, 0)
# A sentence needs a clause that is this surely a symptom. Its other clauses need less.
_SYMPTOMATIC, _HARMLESS = 0.6, 0.35
_ENOUGH_WORDS, _PLENTY_OF_WORDS = 20, 70
_DESCRIBING = ("prose", "summary", "impact", "diagnosis")

_EFFECTS = {
    "caused": r"caus(?:ed|es|ing)(?! by)",
    "resulted in": r"result(?:ed|ing) in",
    "led to": r"le(?:d|ading) to",
    "affected": r"(?:affect|impact)(?:ed|ing)",
    "prevented": r"prevent(?:ed|ing)",
}
_EFFECT = re.compile(
    rf"(?:(?:which|that|and|is|was|has) )*(?:({')|('.join(_EFFECTS.values())})) (?!in |by )"
)
_SUBJECT = re.compile(
    r"(?:(?:and|so) (?:as a result,? )?)?(?=(?:\w+ )?(?:users|customers) )"
    r"|and (?=(?!\w+(?:ed|ing) |we |is |was |are |were )(?:[\w-]+ ){1,4}(?:was|were|could|did) )"
)
_REASON_FIRST = re.compile(
    r"(?i)due to|because|owing to|as a result of|after|following|during an? "
)
# Even a reason that sounds like a symptom was learnt by diagnosing.
_REASON = re.compile(
    r" \(?(?:because|due to|for the same reason|caused by|as a result of (?!th(?:is|e) i))"
)
_DEPENDENT = re.compile(r"(?:While|When|If|Although|As|Since|Once|Until|Given)\b[^,]*$")
# Statuspage posts such a line for each component.
COMPONENT_STATE = re.compile(
    r"(?!We )((?:[A-Z]\w*,? |and )+)(?:is|are) (?:\w+ )?"
    r"(?:experiencing degraded \w+|(operating normally))\.$"
)
# A change that a symptom is dated by is its likely cause.
_SINCE_CHANGE = re.compile(
    r"(?i)\b(?:(?:during|following|since) (?:the|an?|this|our)|after|the recent) (?:\w+ ){0,2}"
    r"(?:upgrad|release|maintenance|rollout|failover|renewal)"
)
_EXTENT = re.compile(r"%|\b(?:un|not )(?:affect|impact)ed")
OPEN_END = re.compile(
    r"(?:,| \([^)]*| (?:was|were|is|are|being|and|an?|the|of|to|at|in|on|during|which|that"
    r"|also|due|most|even|shortly|soon|still|likely))+$"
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
            if each.sentence.is_bullet and length >= _PLENTY_OF_WORDS:
                continue  # it makes little sense without the product's name above it
            if state := COMPONENT_STATE.match(text):
                words, least = content_words(state[1]), (inf if state[2] else float(bool(chosen)))
            elif length < _ENOUGH_WORDS:
                least = 1 if chosen else 0
            elif rank == 0:
                least = max(1, 0.2 * len(words))
            else:
                least = max(1, 0.25 * len(words)) * (1 if length < _PLENTY_OF_WORDS else 2.5)
            if len(words - said) >= least or (rank == 0 and _EXTENT.search(text)):
                chosen.append(each)
                said |= words
                length += len(text.split())
    return chosen


def symptom_text(reading: Reading, secrets: Collection[str] = ()) -> str:
    """A sentence without its cause, fix or promise, or nothing if no whole symptom is left.

    `secrets` are the stems of the answers' telling words.
    """
    text, clauses = reading.sentence.text, reading.sentence.clauses
    is_kept = [*(is_harmless(reading, number, secrets) for number in range(len(clauses))), False]
    parts: list[str] = []
    for first in (n for n, is_so in enumerate(is_kept) if is_so and not is_kept[n - 1]):
        last = is_kept.index(False, first) - 1
        part = text[clauses[first][0] : clauses[last][1]]
        part, *reason = _REASON.split(part)
        if reason or last < len(clauses) - 1:
            part = OPEN_END.sub("", part)
        if first and (effect := _EFFECT.match(part)):
            # "A bad deploy caused errors" gives "An issue caused errors".
            verb = next(verb for verb, said in zip(_EFFECTS, effect.groups(), strict=True) if said)
            part = f"{'This' if parts else 'An issue'} {verb} {part[effect.end() :]}"
        elif first and (subject := _SUBJECT.match(part)):
            part = part[subject.end() :]
        elif _REASON_FIRST.match(text) and first <= 1:
            part = part if last else ""
        elif first and part.startswith("but "):
            part = part.removeprefix("but ")
        elif first or _DEPENDENT.match(part):
            part = ""
        is_uncut = part == text and text.endswith(".")
        if is_statement(part := as_statement(part), has_verb=is_uncut):
            parts.append(part)
    return " ".join(parts)


def is_harmless(reading: Reading, clause: int, secrets: Collection[str]) -> bool:
    roles, (start, end) = reading.roles[clause], reading.sentence.clauses[clause]
    text = reading.sentence.text[start:end]
    shared = {stem(word) for word in words_of(text)} & {*secrets}
    is_revealing = roles.revealing >= _REVEALING[min(len(shared), len(_REVEALING) - 1)]
    return not (is_revealing or _SINCE_CHANGE.search(text)) and roles.symptomatic >= _HARMLESS


def _describes(reading: Reading) -> bool:
    is_symptom = max(each.symptomatic for each in reading.roles) >= _SYMPTOMATIC
    return is_symptom and reading.sentence.section in _DESCRIBING

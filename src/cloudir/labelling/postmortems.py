"""Choose the sentences of a team's postmortem that give its cause, its fix and its symptoms."""

import re
from collections.abc import Iterator, Sequence

from cloudir.labelling import postmortem_wording as wording
from cloudir.labelling.fields import FoundFields
from cloudir.labelling.statements import Place, Statement, statements_in
from cloudir.labelling.words import content_words, phrases, words_of
from cloudir.records import TASKS, Task

# Below this score, a sentence that no heading announces is no answer.
_LEAST: dict[Task, float] = {"root_cause": 0.4, "mitigation": 0.55}
# A further sentence needs this share of the best one's score: beside it, and elsewhere.
_BESIDE, _ELSEWHERE = 0.45, 0.7
# What a sentence scores for its heading alone. A short section keeps all that reach it.
_ANNOUNCED, _SHORT_SECTION = 0.2, 50
_MOST_WORDS, _FEWEST_WORDS = 85, 3
_REVEALING = 0.8
DESCRIBING: tuple[Place, ...] = ("summary", "impact", "diagnosis")
_NARRATING: tuple[Place, ...] = ("timeline", "prose", "aside")

_VERBS = {verb: phrases(table) for verb, table in wording.EFFECTS.items()}
_CONNECTIVE = re.compile(
    r"(?i)^(?:however|but|and|then|also|additionally|further(?:more)?|unfortunately|thus"
    r"|as a (?:result|consequence) of th\w+(?: \w+)?),? "
)
_OPEN_END = re.compile(
    r"(?:[,;:]| [-–—]| \([^)]*| (?:was|were|is|are|and|but|an?|the|of|to|in|on|which|that|this))+$"
)
_NEXT_CLAUSE = re.compile(r"; | [-–—] |,? (?:but|although|even though) |, (?:and|which|with) ")
_MACHINE_TEXT = re.compile(r"[{}|`=]|\[[A-Z]+[:\] ]|[A-Z]{5} #\d|\(View \w+\)|^\W*https?:|\?$")


def find_fields(report: str) -> FoundFields:
    statements = statements_in(report)
    spans = [each.span(task) for task in TASKS for each in _answer(statements, task)]
    spans += [each.span("prevention") for each in statements if each.place == "prevention"]
    spans += [
        each.span(each.place if each.place in ("impact", "diagnosis") else "summary")
        for each, _ in symptoms_in(statements)
        if each.place in DESCRIBING
    ]
    best = max((each.score("root_cause") for each in statements), default=0)
    confidence = round(min(abs(best - _LEAST["root_cause"]), 1), 2)
    return FoundFields(tuple(sorted(spans, key=lambda span: (span.start, span.field))), confidence)


def _answer(statements: Sequence[Statement], task: Task) -> list[Statement]:
    if announced := [each for each in statements if each.place == task]:
        return best_of(announced, task)
    is_told = any(each.score(task) >= _LEAST[task] for each in statements)
    return best_of(statements, task) if is_told else []


def best_of(statements: Sequence[Statement], task: Task) -> list[Statement]:
    """The sentences that answer the task best, as many as fit in a reference, in their order."""
    scores = [each.score(task) for each in statements]
    lengths = [len(words_of(each.text)) for each in statements]
    # Writers come to the point first, and to side issues later.
    ranked = sorted(range(len(scores)), key=lambda n: 0.3 * n / len(scores) - scores[n])
    is_short = sum(lengths) <= _SHORT_SECTION
    chosen: set[int] = set()
    said: set[str] = set()
    for number in ranked:
        each, best = statements[number], ranked[0]
        is_beside = each.block == statements[best].block and each.place != "timeline"
        least = scores[best] * (_BESIDE if is_beside else _ELSEWHERE)
        if is_short and each.place == task:
            least = min(least, _ANNOUNCED)
        words = content_words(each.text)
        is_repeat = 2 * len(words - said) < len(words) or not words
        is_beside_the_point = each.is_digression or not _adds_to(each, task)
        if chosen and (scores[number] <= least or is_repeat or is_beside_the_point):
            continue
        wanted = chosen | {number}
        if number and _continues(statements[number - 1], each, task):
            wanted |= {number - 1}
        if sum(lengths[n] for n in wanted) <= _MOST_WORDS:
            chosen, said = wanted, said | words
        elif not chosen:
            chosen, said = {number}, set(words)
    return [statements[number] for number in sorted(chosen)]


def _adds_to(statement: Statement, task: Task) -> bool:
    if task == "mitigation":
        return statement.is_action
    is_fix = statement.score("mitigation") >= _LEAST["mitigation"]
    return statement.place == task or not (is_fix or _only_describes(statement))


def _only_describes(statement: Statement) -> bool:
    text = statement.text
    if explains(text) or wording.FAULT.search(text) or wording.NAMES_CAUSE.search(text):
        return False
    is_seen = wording.OBSERVATION.search(text) and wording.FAILURE.search(text)
    return bool(is_seen) or _is_symptom(text, statement)


def _continues(previous: Statement, statement: Statement, task: Task) -> bool:
    """As "This step was missed" does. "This was caused by a bug" stands alone."""
    text = statement.text
    refers_back = wording.REFERS_BACK.match(text) and not wording.NAMES_CAUSE.search(text)
    is_needed = previous.is_action if task == "mitigation" else not _only_describes(previous)
    return bool(refers_back) and previous.following == text and is_needed


def symptoms_in(statements: Sequence[Statement]) -> Iterator[tuple[Statement, list[str]]]:
    """Each sentence that says what was seen, with its parts that say no more, the fullest first."""
    for place in (*DESCRIBING, *_NARRATING):
        has_begun = False
        for each in (each for each in statements if each.place == place):
            is_cause = each.score("root_cause") >= _LEAST["root_cause"]
            if place == "timeline" and has_begun and (is_cause or wording.REMEDY.search(each.text)):
                break  # later entries are written by people who know more
            parts = [(verb, text) for verb, text in _parts_of(each) if _is_symptom(text, each)]
            if parts:
                has_begun = True
                yield each, [f"An issue {verb} {text}" if verb else text for verb, text in parts]


def _parts_of(statement: Statement) -> Iterator[tuple[str, str]]:
    if statement.place == "impact":
        yield "", _before_reason(statement.text)
    verb, effect = effect_in(statement.text)
    yield verb, effect
    if witness := wording.WITNESS.match(statement.text):
        verb, effect = effect_in(statement.text[witness.end() :])
        yield verb, effect if witness[0].endswith(" that ") else f"There was a report of {effect}"
    if wording.FAILURE.search(opening := _NEXT_CLAUSE.split(effect)[0]):
        yield verb, opening


def _is_symptom(text: str, statement: Statement) -> bool:
    roles, place = statement.reading.roles, statement.place
    is_observed = bool(wording.OBSERVATION.search(text) or wording.WITNESS.match(statement.text))
    if statement.opens_list or len(text.split()) < _FEWEST_WORDS or says_more(text):
        return False
    is_step = place == "timeline" and wording.STEP.match(text)
    if is_step or any(word.endswith("ed") for word in wording.CHANGE.findall(text)):
        return False
    if not is_observed and place != "impact":
        is_cause = statement.score("root_cause") >= _LEAST["root_cause"]
        is_revealing = is_cause or max(each.revealing for each in roles) >= _REVEALING
        if is_revealing and not explains(statement.text):
            return False
        if place in ("prose", "aside") or wording.HYPOTHESIS.search(text):
            return False
    # With no word for a failure, the sentence's place and its roles must both speak for it.
    is_symptomatic = place in DESCRIBING and max(each.symptomatic for each in roles) >= 0.5
    is_hinted = place != "summary" or wording.NEGATION.search(text) or _is_first(statement)
    return bool(wording.FAILURE.search(text) or (is_symptomatic and is_hinted))


def _is_first(statement: Statement) -> bool:
    """Whether it is a summary of one sentence, as a table's often is."""
    return statement.reading.sentence.opens_line and not statement.following


def effect_in(text: str) -> tuple[str, str]:
    """The part of a sentence that the rest explains, or all of it, and the verb that led to it."""
    text, verb = _CONNECTIVE.sub("", text), ""
    if joints := list(wording.EFFECT_FOLLOWS.finditer(text)):
        verb = next(verb for verb, words in _VERBS.items() if words.match(text, joints[-1].start()))
        text = text[joints[-1].end() :].lstrip(", ")
    elif opening := wording.OPENS_WITH_REASON.match(text):
        text = text[opening.end() :]
    return verb, _before_reason(text)


def explains(text: str) -> bool:
    return bool(wording.EFFECT_FOLLOWS.search(text) or wording.REASON_FOLLOWS.search(text))


def _before_reason(text: str) -> str:
    ends = [table.search(text) for table in (wording.REASON_FOLLOWS, wording.CIRCUMSTANCE)]
    end = min((each.start() for each in ends if each), default=None)
    return text if end is None else _OPEN_END.sub("", text[:end].rstrip())


def says_more(text: str) -> bool:
    """Whether a text goes beyond what was seen, to a fault, a guess or the response."""
    words = text.replace("_", " ")  # an error's code may name the fault
    tables = (
        wording.FAULT, wording.NAMES_CAUSE, wording.FINDING, wording.NAMES_FIX, wording.REMEDY,
        wording.RECOVERY, wording.RESPONSE, wording.PLAN, _MACHINE_TEXT,
    )  # fmt: skip
    return bool(wording.OWN_ACTION.match(text)) or any(table.search(words) for table in tables)

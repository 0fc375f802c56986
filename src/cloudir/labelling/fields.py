"""The default labeller: choose each field's sentences by their roles and their headings."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cloudir.labelling.roles import Reading, read_report
from cloudir.labelling.symptoms import symptoms_in
from cloudir.records import Field, Span, Task

# An answer that is less probable than this is not marked.
_POSSIBLE = 0.15
_PROBABLE, _LIKELY, _SURE = 0.3, 0.5, 0.8
_BLAMES_PREVIOUS = re.compile(r"(?:This|That)(?: \w+){0,2} (?:caused|led to|resulted in) (?!by)")


class FoundFields(NamedTuple):
    spans: tuple[Span, ...]
    confidence: float


def find_fields(report: str) -> FoundFields:
    title, updates = read_report(report)
    cause_update = _best_update(updates, "root_cause")
    fix_update = _best_update(updates, "mitigation")
    main = cause_update or fix_update or _fullest(updates)
    if certainty(cause_update, "root_cause") < _PROBABLE <= title.cause:
        cause_update = [title]
    fields: list[tuple[Field, Reading]] = [
        *(("root_cause", each) for each in _answer(cause_update, "root_cause", _explains)),
        *(("mitigation", each) for each in _answer(fix_update, "mitigation", _remedies)),
        *((_symptom_field(each), each) for each in symptoms_in(updates)),
        *_advice_and_plans(main),
    ]
    spans = (Span(name, each.sentence.start, each.sentence.end) for name, each in fields)
    everything = [*cause_update, *(each for update in updates for each in update)]
    cause, fix = (abs(2 * certainty(everything, task) - 1) for task in ("root_cause", "mitigation"))
    ordered = tuple(sorted(spans, key=lambda span: (span.start, span.field)))
    return FoundFields(ordered, round((2 * cause + fix) / 3, 2))


def certainty(readings: Sequence[Reading], task: Task) -> float:
    """How probable it is that the best of the sentences answers the task."""
    return max((strength(each, task) for each in readings), default=0)


def strength(reading: Reading, task: Task) -> float:
    """How probable it is that a sentence answers the task. Its heading settles a doubt."""
    is_announced = reading.sentence.section == task
    if task == "root_cause":
        return reading.explanation if is_announced else reading.cause
    is_advice = reading.roles[0].advice >= _LIKELY
    if is_advice or reading.sentence.section in ("prevention", "workaround", "aside"):
        return 0
    return reading.fix**0.5 if is_announced else reading.fix


def _best_update(updates: Sequence[list[Reading]], task: Task) -> list[Reading]:
    """The fullest of the updates that surely answer the task, or else the likeliest to.

    One with a section for the task comes before others.
    """
    least = max(_POSSIBLE, min(_SURE, max((certainty(each, task) for each in updates), default=0)))
    answering = [update for update in updates if certainty(update, task) >= least]
    return _fullest([update for update in answering if _section(update, task)] or answering)


def _fullest(updates: Sequence[list[Reading]]) -> list[Reading]:
    """The latest update that is at least half as long as the longest."""
    lengths = [sum(len(each.sentence.text) for each in update) for update in updates]
    least = max(lengths, default=0) / 2
    return next((updates[n] for n in reversed(range(len(updates))) if lengths[n] >= least), [])


def _section(update: Sequence[Reading], task: Task) -> list[Reading]:
    """The sentences under the task's heading, if they answer it."""
    under = [each for each in update if each.sentence.section == task]
    return under if certainty(under, task) >= _PROBABLE else []


def _answer(update: list[Reading], task: Task, belongs: Callable[[Reading], bool]) -> list[Reading]:
    candidates = _section(update, task) or update
    best = certainty(candidates, task)
    chosen = {
        each for each in candidates if strength(each, task) >= min(best, _LIKELY) or belongs(each)
    }
    if task == "root_cause":
        chosen |= {
            each
            for each, following in pairwise(candidates)
            if following in chosen
            and _BLAMES_PREVIOUS.match(following.sentence.text)
            and each.roles[0].symptomatic < _LIKELY
        }
    return sorted(chosen)


def _explains(reading: Reading) -> bool:
    if reading.sentence.section == "root_cause":
        return reading.fix + reading.roles[0].plan < _LIKELY
    return reading.explanation >= _LIKELY


def _remedies(reading: Reading) -> bool:
    sentence = reading.sentence
    if sentence.section == "mitigation" and not sentence.is_bullet:
        return reading.roles[0].plan + reading.roles[0].advice < _LIKELY
    return strength(reading, "mitigation") >= _PROBABLE


def _symptom_field(reading: Reading) -> Field:
    section = reading.sentence.section
    return section if section in ("impact", "diagnosis") else "summary"


def _advice_and_plans(update: Sequence[Reading]) -> Iterator[tuple[Field, Reading]]:
    for each in update:
        section, opening = each.sentence.section, each.roles[0]
        if section == "prevention" or opening.plan >= _LIKELY:
            yield "prevention", each
        elif opening.advice >= (_POSSIBLE if section == "workaround" else _LIKELY):
            yield "workaround", each

"""The default labeller: headings where a report has them, cue phrases where it has none."""

from typing import NamedTuple

from cloudir.labelling.causes import Evidence
from cloudir.labelling.outline import Sentences, updates_of
from cloudir.labelling.plans import set_plans_aside
from cloudir.labelling.prose import find_cause, find_fix
from cloudir.labelling.reading import Reading
from cloudir.labelling.sections import read_sections
from cloudir.labelling.symptoms import find_symptoms, gather_symptoms
from cloudir.records import FIELDS, Span

AUTHOR = "rules"
# Change it with any change to what `find_fields` gives, and every report is labelled again.
VERSION = "4"

_CONFIDENCE = {
    Evidence.NONE: 0.7,
    Evidence.MENTIONED: 0.3,
    Evidence.IMPLIED: 0.5,
    Evidence.STATED: 0.85,
}
_CONFIDENCE_UNDER_HEADING = 0.95


class FoundFields(NamedTuple):
    spans: tuple[Span, ...]
    confidence: float


def find_fields(report: str) -> FoundFields:
    title = report.partition("\n")[0]
    readings = [_read(update, title) for update in updates_of(report)]
    if not readings:
        return FoundFields((), _CONFIDENCE[Evidence.NONE])
    main = _main_update(readings)
    by_preference = [main, *reversed(readings)]
    remedy = max(reversed(readings), key=lambda each: each.fix)
    if main.fix and main.is_write_up:
        remedy = main
    fields = {
        name: next((each.fields[name] for each in by_preference if each.fields[name]), [])
        for name in FIELDS
    }
    fields |= gather_symptoms(main, readings)
    fields["root_cause"] = main.fields["root_cause"]
    fields["mitigation"] = remedy.fields["mitigation"]
    spans = [Span(name, each.start, each.end) for name in FIELDS for each in sorted(fields[name])]
    cause = _CONFIDENCE_UNDER_HEADING if main.has_cause_section else _CONFIDENCE[main.cause]
    return FoundFields(tuple(spans), round((2 * cause + _CONFIDENCE[remedy.fix]) / 3, 2))


def _read(update: Sentences, title: str) -> Reading:
    reading = Reading(update, title)
    read_sections(reading)
    narrative = set_plans_aside(reading, reading.under("prose", "summary", "impact"))
    if not reading.cause:
        find_cause(reading, narrative)
    for sentences in (narrative, reading.under("root_cause", "timeline")):
        if not reading.fix:
            find_fix(reading, sentences)
    find_symptoms(reading, narrative)
    return reading


def _main_update(readings: list[Reading]) -> Reading:
    """The latest of the fullest updates that give a cause or, if none does, of them all."""
    candidates = (
        [each for each in readings if each.has_cause_section]
        or [each for each in readings if each.cause]
        or readings
    )
    longest = max(each.length for each in candidates)
    full = [each for each in reversed(candidates) if 2 * each.length >= longest]
    return max(full, key=lambda each: each.cause)

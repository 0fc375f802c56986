"""When a postmortem's incident began and ended. A table says so; a document may only mention it."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from cloudir.errors import BadInputError
from cloudir.importing.dates import days_in, names_a_day, order_in_prose, read_date, read_moment
from cloudir.importing.part_names import BYLINE
from cloudir.importing.postmortems import Postmortem

_log = logging.getLogger(__name__)
_OPENING = ("", "Summary", "Impact")


def times_of(postmortem: Postmortem, day_first: bool | None) -> tuple[datetime | None, ...]:
    parts, place = postmortem.parts, postmortem.place
    if postmortem.file is None:
        given = (parts.get("date"), parts.get("end"))
        return tuple(read_date(text, place, day_first) if text else None for text in given)
    started, ended = _start(postmortem, day_first), None
    with suppress(ValueError):
        ended = read_moment(parts.get("end", ""), day_first, UTC).astimezone(UTC)
    return started, ended if started and ended and ended >= started else None


def _start(document: Postmortem, day_first: bool | None) -> datetime | None:
    """The stated date, or else the first that is mentioned in the likeliest place."""
    if day_first is None:
        day_first = order_in_prose("\n".join(text for _, text in document.sections))
    mentioned = next(_mentioned_days(document, day_first), None)
    # The day on which a page was created is the incident's only if it mentions no other.
    created = re.search(r"(?i)created(?: at| on| time)?: ([^|]+) ", document.parts.get(BYLINE, ""))
    if not (stated := document.parts.get("date") or (created and not mentioned and created[1])):
        return mentioned
    try:
        return read_date(stated, document.place, day_first)
    except BadInputError:
        is_only_a_time = re.search(r"\d:\d\d", stated) and not names_a_day(stated)
        if not (mentioned or is_only_a_time):
            raise
        if mentioned and not is_only_a_time and not names_a_day(stated):
            _log.warning(
                '%s: "%s" is no date; took %s.', document.place, stated[:60], mentioned.date()
            )
        return mentioned


def _mentioned_days(document: Postmortem, day_first: bool | None) -> Iterator[datetime]:
    """A file is often named after the day of writing, so the text comes first."""
    assert document.file
    named = list(days_in(f"{document.file.name} {document.file.parent.name}", day_first))[:1]
    stated = [document.parts.get("date", ""), document.parts["title"]]
    opening = [text for heading, text in document.sections if heading in _OPENING]
    timeline = [text for heading, text in document.sections if heading == "Timeline"]
    others = [text for _, text in document.sections]
    whole = (day for text in (*stated, *opening, *timeline) for day in days_in(text, day_first))
    written = days_in(document.parts.get(BYLINE, ""), day_first)
    year = next((day.year for days in (whole, named, written) for day in days), None)

    def days(texts: list[str]) -> list[datetime]:
        return [day for text in texts for day in days_in(text, day_first, year)]

    yield from days(stated)
    yield from days(opening)
    yield from (day for day in named if day in days(timeline))
    yield from days(timeline)
    yield from named
    yield from days(others)

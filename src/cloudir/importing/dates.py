"""Dates as people write them. One that could be two days is refused, never guessed.

dateparser 1.5 only translates here. Left to itself it guesses at 03/04/2026, reads "PT" in July an
hour out, finds a date in "40 minutes", and searches a text a hundred times more slowly.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial

from dateutil.parser import parse as parse_time
from dateutil.tz import tzoffset

from cloudir.errors import BadInputError
from cloudir.sources.time_windows import ZONES
from cloudir.text.months import ABBREVIATED, MONTHS

_IN_DIGITS = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d(?:\d\d)?(?!\d)")
# A remark in brackets, the end of "14:00 - 15:30", and the UTC of UTC+2, whose sign would flip.
_NOISE = re.compile(r"[()@]|(?<=:\d\d)(?:–| [-–] | to )\d\d?:\d\d|→[^(]*|(?:UTC|GMT) ?(?=[+-]\d)")
_ZONE_AT_END = re.compile(r"(?: \(?[A-Z]{3,5}| [PE]T)? ?(?:(?<=[\sA-Z])[+-]\d\d?(?::?\d\d)?)?\)?$")
_LANGUAGES = 30  # those most in use, in none of which a month's name means another month
_MONTH = rf"(?:{'|'.join(MONTHS)}|Sept|{ABBREVIATED})\b\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?(?![\w:])"
_UNTIL = r"(?: ?[-–—] ?| to )"
# The last day of "February 8-11, 2026" and of "8-11 February 2026".
_LAST_DAY = re.compile(
    rf"({_MONTH} {_DAY}){_UNTIL}(?:{_MONTH} )?{_DAY}(?!\.\d)"
    rf"|(?<![\d:/-])({_DAY}){_UNTIL}{_DAY}(?= {_MONTH})"
)
_MENTION = re.compile(
    r"(?<![\d.])(?P<iso>(?:19|20)\d\d(?P<gap>[-/._]?)[01]\d(?P=gap)[0-3]\d)(?!\d)"
    r"|(?<![\w./-])(?P<digits>\d\d?(?P<mark>[/-])\d\d?(?P=mark)(?:20)?\d\d|\d\d?\.\d\d?\.20\d\d)\b"
    rf"|\b(?P<words>{_DAY}(?:\.? | of |-){_MONTH}|{_MONTH} {_DAY})"
    r"(?:,?[ -](?P<year>(?:19|20)\d\d)\b)?"
)
_TIME_FIRST = re.compile(
    rf"[\[(~]?(?:[A-Z][a-z]+day,? )?(?:\d\d?:\d\d(?!\d)|\d\d? ?[AaPp][Mm]\b|(?:{_MENTION.pattern})"
    r"(?=,? (?:at )?\d|T\d| ?[-–—:|]|$))"
)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousDateError(ValueError):
    """Its day and its month could change places."""


def is_day_first(dates: Iterable[str]) -> bool | None:
    """The order that a file's unambiguous dates, such as 25/03/2026, agree on, if any."""
    orders = {_order(text) for text in dates} - {None}
    return orders.pop() if len(orders) == 1 else None


def order_in_prose(text: str) -> bool | None:
    return is_day_first(found["digits"] or "" for found in _MENTION.finditer(text))


def read_date(text: str, place: str, day_first: bool | None) -> datetime:
    """In UTC, which is also the zone of a time that names none."""
    try:
        return _in_any_language(text, day_first).astimezone(UTC)
    except AmbiguousDateError as error:
        raise BadInputError(f"{place}: {error}. Pass --day-first or --month-first.") from None
    except (ValueError, OverflowError) as error:
        raise BadInputError(
            f"{place}: {error}. Write it as 2026-03-04 or 2026-03-04 14:30 +01:00."
        ) from None


def _in_any_language(text: str, day_first: bool | None) -> datetime:
    try:
        return read_moment(text, day_first, UTC)
    except AmbiguousDateError:
        raise
    except ValueError:
        from dateparser.conf import settings
        from dateparser.data import language_order
        from dateparser.languages.loader import default_loader

        text = text[:200].replace(". m.", "m")
        words = _ZONE_AT_END.sub("", text)
        for locale in default_loader.get_locales(languages=language_order[1:_LANGUAGES]):
            if locale.is_applicable(words, settings=settings):
                english = locale.translate(words, settings=settings).replace("year", "")
                with suppress(ValueError):
                    return read_moment(english + text[len(words) :], day_first, UTC)
        raise


def read_moment(text: str, day_first: bool | None, zone: tzinfo | None) -> datetime:
    """In the zone that the text names, or else in `zone`. Raises a `ValueError` that says why."""
    digits = _IN_DIGITS.search(text)
    if digits and _order(text) is None and day_first is None and digits[2] != ".":
        months = dict.fromkeys(("", *MONTHS)[int(digits[group])] for group in (1, 3))
        if len(months) > 1:
            raise AmbiguousDateError(f'"{text}" could be {" or ".join(months)}')
    try:
        return _moment(text, bool(digits) and day_first is not False, zone)
    except (ValueError, OverflowError, KeyError):
        raise ValueError(f'"{text[:60]}" is not a whole date in a known zone') from None


def opens_with_time(text: str) -> bool:
    """Whether a line is a timeline's entry, such as "14:05 Paged" or "4 March - Released"."""
    return bool(_TIME_FIRST.match(text))


def names_a_day(text: str) -> bool:
    return any(days_in(text, None, 2000)) or any(days_in(text, True, 2000))


def days_in(text: str, day_first: bool | None, year: int | None = None) -> Iterator[datetime]:
    """The days that prose mentions, but for those that could be two. `year` is for "4 March"."""
    for found in _MENTION.finditer(_LAST_DAY.sub(r"\1\2", text)):
        written = found["digits"] or re.sub(r"\D", "", found["iso"] or "")
        if found["words"]:
            written = f"{found['words'].replace('.', '')} {found['year'] or year or ''}"
        with suppress(ValueError):
            yield read_moment(written, day_first, UTC)


def _order(text: str) -> bool | None:
    digits = _IN_DIGITS.search(text)
    if digits and max(int(digits[1]), int(digits[3])) > 12:
        return int(digits[1]) > 12
    return None


def _moment(text: str, day_first: bool, zone: tzinfo | None) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        days = float(text.replace(",", "."))
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(days * 86400))
    if re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    zones, text = partial(_zone, zone), _LAST_DAY.sub(r"\1\2", text)
    one, other = (
        parse_time(_NOISE.sub(" ", text), default=filler, dayfirst=day_first, tzinfos=zones)
        for filler in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))
    )
    if one != other:
        raise ValueError("the day, month or year is missing")
    return one


def _zone(unnamed: tzinfo | None, name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return tzoffset(name, offset)
    return ZONES[name] if name else unnamed

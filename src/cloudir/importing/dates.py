"""Dates as people write them. One that could be two days is refused, never guessed."""

import calendar
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial

from dateutil.parser import parse as parse_time
from dateutil.tz import tzoffset

from cloudir.errors import BadInputError
from cloudir.sources.time_windows import ZONES

_IN_DIGITS = re.compile(r"(?<![\d:/.-])(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d(?:\d\d)?(?!\d)")
# A remark in brackets, the end of "14:00 - 15:30", and the UTC of UTC+2, whose sign would flip.
_NOISE = re.compile(r"[()]|(?<=:\d\d)(?:–| [-–] | to )\d\d?:\d\d|(?:UTC|GMT) ?(?=[+-]\d)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousDateError(ValueError):
    """Its day and its month could change places."""


def is_day_first(dates: Iterable[str]) -> bool | None:
    """The order that a file's unambiguous dates, such as 25/03/2026, agree on, if any."""
    orders = {_order(text) for text in dates} - {None}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, place: str, day_first: bool | None) -> datetime:
    """In UTC, which is also the zone of a time that names none."""
    try:
        return read_moment(text, day_first, UTC).astimezone(UTC)
    except AmbiguousDateError as error:
        raise BadInputError(f"{place}: {error}. Pass --day-first or --month-first.") from None
    except (ValueError, OverflowError) as error:
        raise BadInputError(
            f"{place}: {error}. Write it as 2026-03-04 or 2026-03-04 14:30 +01:00."
        ) from None


def read_moment(text: str, day_first: bool | None, zone: tzinfo | None) -> datetime:
    """In the zone that the text names, or else in `zone`. Raises a `ValueError` that says why."""
    digits = _IN_DIGITS.search(text)
    if digits and _order(text) is None and day_first is None and digits[2] != ".":
        months = dict.fromkeys(calendar.month_name[int(digits[group])] for group in (1, 3))
        if len(months) > 1:
            raise AmbiguousDateError(f'"{text}" could be {" or ".join(months)}')
    try:
        return _moment(text, bool(digits) and day_first is not False, zone)
    except (ValueError, OverflowError, KeyError):
        raise ValueError(f'"{text[:60]}" is not a whole date in a known zone') from None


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
    zones = partial(_zone, zone)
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

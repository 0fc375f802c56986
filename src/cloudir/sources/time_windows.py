"""An incident's window from its prose: "Between 21:40 UTC on 18 July and 02:00 UTC on 19 July"."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from dateutil.parser import parse as parse_time

from cloudir.text.months import ABBREVIATED

_HOURS_EAST = {
    "UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "IST": 5.5, "SGT": 8, "JST": 9,
    "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6,
    "PST": -8, "PDT": -7,
}  # fmt: skip
_REGIONS = {"PT": "America/Los_Angeles", "US/Pacific": "US/Pacific", "ET": "America/New_York"}
ZONES: dict[str, tzinfo] = {
    **{name: timezone(timedelta(hours=hours)) for name, hours in _HOURS_EAST.items()},
    **{name: ZoneInfo(region) for name, region in _REGIONS.items()},
}
_IN_CHINA = re.compile(r"China|UTC ?\+ ?0?8")
_FURTHEST_FROM_POST = timedelta(days=90)

_MONTH = rf"(?:{ABBREVIATED.lower()})[a-z]{{0,6}}\b\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?(?![:\w])"
_IN_DIGITS = rf"\d{{4}}[-/]\d\d[-/]\d\d|\d\d?/(?:\d\d?|{_MONTH})/\d{{4}}"
_DATE = rf"\b(?:{_IN_DIGITS}|(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})(?:,? \d{{4}}\b)?)"
_WEEKDAY = r"(?:[a-z]{3,6}day,? )?"
_ABOUT = r"(?:(?:approximately|approx\.|around|about|roughly|as early as|until) |~)?"


def _moment(name: str) -> str:
    return (
        rf"{_ABOUT}(?:{_WEEKDAY}(?P<{name}_before>{_DATE}),? (?:at )?{_ABOUT})?"
        rf"(?P<{name}_clock>\d{{1,2}}:\d\d)(?::\d\d)?(?: ?(?P<{name}_half>[ap])\.?m\b\.?)?"
        rf"(?: ?(?P<{name}_zone>(?-i:US/Pacific|Z|UTC|[A-Z]{{1,3}}T))\b"
        rf"(?P<{name}_shift> ?\+ ?\d{{1,2}}(?![:\d])|-\d{{1,2}}(?![:\d])|\+\d\d:\d\d)?)?"
        rf"(?: \([^()]{{1,40}}\))?(?:,? (?:on )?{_WEEKDAY}(?P<{name}_after>{_DATE}))?"
    )


_START, _END = _moment("start"), _moment("end")
_BEGAN = r"(?:starting|beginning|started|began) (?:at|on|from)"
_UNTIL = r"(?: (?:and|to|(?:and )?(?:lasting )?until|through|and ending at) | ?[-–] ?)"
_WINDOW = rf"(?i)\b(?:between|from|and|{_BEGAN}) {_START},?{_UNTIL}{_END}"
_BEGINNING = rf"(?i)\b{_BEGAN} {_START}"
_SENTENCE_BREAK = re.compile(r"\n|(?<=\.) (?=[A-Z][a-z])")


class Window(NamedTuple):
    start: datetime
    end: datetime | None


def window_in(text: str, posted: datetime, zone: str = "UTC") -> Window | None:
    """The first window in the text, in UTC. `posted` and `zone` supply what it leaves out."""
    zones = ZONES | {"CST": ZoneInfo("Asia/Shanghai")} if _IN_CHINA.search(text) else ZONES
    zones = zones | {"": ZONES[zone]}
    for sentence in _SENTENCE_BREAK.split(text):
        if ":" not in sentence:
            continue
        # One sentence may give several periods: "and again between 13:49 and 14:09".
        if found := list(re.finditer(_WINDOW, sentence)) or list(re.finditer(_BEGINNING, sentence)):
            try:
                periods = [_window(match, posted, zones) for match in found]
            except (KeyError, ValueError, OverflowError):
                return None  # an unknown zone or an impossible date is not guessed at
            start = min(period.start for period in periods)
            end = max((period.end for period in periods if period.end), default=None)
            if abs(start - posted) <= _FURTHEST_FROM_POST:
                return Window(start, end if end and end > start else None)
    return None


def moment_opening(title: str, posted: datetime) -> datetime | None:
    """Of a title such as "October 15: Deploys failed (09:16 UTC)", which is posted weeks later."""
    if not (written := re.match(rf"(?i)\W?({_DATE})", title.replace(": ", " "))):
        return None
    clock = re.search(r"\b(\d\d?:\d\d) ?UTC", title)
    try:
        day = _day(written[1], posted.date())
        return datetime.combine(day, _clock(clock[1], None) if clock else time(), UTC)
    except (ValueError, OverflowError):
        return None


def _window(match: re.Match[str], posted: datetime, zones: Mapping[str, tzinfo]) -> Window:
    """A zone or day that one end leaves out comes from the other end, or else from the sentence."""
    parts = match.groupdict()

    def written_day(end: str) -> str | None:
        return parts.get(f"{end}_before") or parts.get(f"{end}_after")

    def moment(end: str, other: str) -> datetime:
        zoned = end if parts[f"{end}_zone"] else other
        zone = zones[parts.get(f"{zoned}_zone") or ""]
        if shift := parts.get(f"{zoned}_shift"):
            hours, _, minutes = shift.replace(" ", "").partition(":")
            zone = timezone(timedelta(hours=int(hours), minutes=int(minutes or 0)))
        written = written_day(end) or written_day(other) or _nearest_date(match)
        day = _day(written, posted.date()) if written else posted.astimezone(zone).date()
        clock = _clock(parts[f"{end}_clock"], parts[f"{end}_half"])
        if not parts[f"{end}_half"] and parts.get(f"{other}_half") == "p" and clock.hour < 12:
            # "2:10 to 3:00 pm" is all in the afternoon, and "11:10 to 3:00 pm" is not.
            afternoon = clock.replace(hour=clock.hour + 12)
            clock = afternoon if afternoon < _clock(parts[f"{other}_clock"], "p") else clock
        return datetime.combine(day, clock, zone).astimezone(UTC)

    start, one_day = moment("start", "end"), timedelta(days=1)
    end = moment("end", "start") if "end_clock" in parts else None
    if end and end < start and not written_day("end"):
        end += one_day
    elif end and end < start and not written_day("start"):
        start -= one_day
    is_undated = not re.search(_DATE, match.string, re.I)
    if is_undated and posted.time() != time() and start > posted + one_day / 2:
        return Window(start - one_day, end and end - one_day)  # posted the morning after
    return Window(start, end)


def _nearest_date(match: re.Match[str]) -> str | None:
    before = re.findall(_DATE, match.string[: match.start()], re.I)
    after = re.findall(_DATE, match.string[match.end() :], re.I)
    return next(iter(before[-1:] + after), None)


def _day(written: str, near: date) -> date:
    if re.search(r"\d{4}", written):
        is_iso = written[:4].isdigit()
        readings = (parse_time(written, dayfirst=each).date() for each in {False, not is_iso})
        return min(readings, key=lambda day: abs(day - near))  # 03/04 is whichever lies nearer
    # Any leap year lets 29 February through; then take the year that lies nearest.
    day = parse_time(f"{written} 2000").date()
    return day.replace(year=near.year + round((near.month - day.month) / 12))


def _clock(digits: str, half: str | None) -> time:
    hour, minute = map(int, digits.split(":"))
    return time(hour % 12 + 12 * (half.lower() == "p") if half and hour <= 12 else hour, minute)

"""The format's keys, and how it writes times and missing values."""

import re
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cloudir.records import FIELDS, Field
from cloudir.sources.time_windows import ZONES

MISSING = "N/A"
FIELD_KEYS: dict[Field, str] = {field: field for field in FIELDS} | {
    "root_cause": "root cause",
    "prevention": "long-term mitigation",
}
TIME_KEYS = {
    "started_at": ("start_time", "start_timezone"),
    "ended_at": ("end_time", "end_timezone"),
}
KEYS = (
    *("title", "severity", "status", "start_timezone", "start_time", "end_timezone", "end_time"),
    *FIELD_KEYS.values(),
    *("updates", "is_confused", "is_included", "is_completed", "is_saved", "last_save_time"),
)

UPDATE_STAMP = re.compile(r"^(\d\d?:\d\d) (\S+) on (\d\d? \w{3} \d{4}):\s*", re.MULTILINE)

# Each of these names several zones, and a label file has no context to tell them apart.
_AMBIGUOUS = ("BST", "CST", "IST")


def bare(name: str) -> str:
    """Without the letter case, spaces and dashes in which people's spellings differ."""
    return re.sub(r"[\W_]", "", name.casefold())


def zone_named(name: str) -> tzinfo:
    if (short := name.strip().upper()) in ZONES and short not in _AMBIGUOUS:
        return ZONES[short]
    try:
        return ZoneInfo(name.strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(
            f"{name!r} is not one known time zone. Write UTC, PST, PDT or a name such as "
            "America/Chicago"
        ) from None


def local_time(moment: datetime, zone: str = "UTC") -> str:
    return f"{moment.astimezone(zone_named(zone)):%Y-%m-%d %H:%M}"

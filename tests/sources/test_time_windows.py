from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.sources.time_windows import ZONES, window_in

POSTED = datetime(2026, 1, 2, 6, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Between 23:10 UTC on 31 Dec and 01:00 UTC on 1 Jan, x.", "12-31 23:10", "01-01 01:00"),
        ("Between 23:10 and 01:00 UTC on 2 January 2026, x.", "01-01 23:10", "01-02 01:00"),
        ("On January 1st, from 23:10 to 01:00 UTC, x.", "01-01 23:10", "01-02 01:00"),
        ("From 22:00–22:30 UTC, x.", "01-01 22:00", "01-01 22:30"),
        ("Between 2:10 and 3:00 pm PST on Jan 1, x.", "01-01 22:10", "01-01 23:00"),
        ("Between 11:10 and 3:00 pm UTC on Jan 1, x.", "01-01 11:10", "01-01 15:00"),
        ("Between 09:00 and 10:00 CST on 1 Jan, in Texas.", "01-01 15:00", "01-01 16:00"),
        ("Between 09:00 and 10:00 CST on 1 Jan, in China.", "01-01 01:00", "01-01 02:00"),
        ("Between 09:00 and 10:00 UTC+2 on 1 Jan, x.", "01-01 07:00", "01-01 08:00"),
        ("Between 02/01/2026 01:00 UTC and 02/01/2026 02:00 UTC.", "01-02 01:00", "01-02 02:00"),
        ("Beginning at 01:00 UTC on 2 Jan and lasting until 01:20.", "01-02 01:00", "01-02 01:20"),
        (
            "Between 01:00 and 02:00, and again between 03:00 and 04:00.",
            "01-02 01:00",
            "01-02 04:00",
        ),
        ("Starting at about 01:00 UTC on 2 Jan, x.", "01-02 01:00", None),
        ("Between 01:00 and 01:00 UTC on 2 Jan, x.", "01-02 01:00", None),
    ],
)
def test_a_window_is_read_as_people_write_it(text, start, end):
    assert [each and f"{each:%m-%d %H:%M}" for each in window_in(text, POSTED)] == [start, end]


@pytest.mark.parametrize(
    "text",
    [
        "Pages were slow for an hour.",
        "Between 09:00 and 10:00 XYZT on 1 Jan, x.",
        "Between 09:00 and 10:00 UTC on 31 February, x.",
        "As between 09:00 and 10:00 UTC on 1 January 2019, x.",
    ],
)
def test_what_is_unclear_gives_no_window(text):
    assert window_in(text, POSTED) is None


@given(st.integers(-40_000, 0), st.integers(1, 9000), st.sampled_from(sorted(ZONES)))
def test_a_window_comes_back_from_every_zone(offset, minutes, zone):
    start = POSTED + timedelta(minutes=offset)
    window = start, start + timedelta(minutes=minutes)
    first, last = (f"{at.astimezone(ZONES[zone]):%I:%M %p {zone} on %d %B %Y}" for at in window)
    assert window_in(f"Between {first} and {last}, it was down.", POSTED) == window

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.labelling.default_labeller import label
from cloudir.labelling.moments import moment_in, without_moments
from cloudir.labelling.storage import MainPost

SYMPTOM = "some pushes failed in Asia."


@pytest.mark.parametrize(
    ("opening", "left"),
    [
        ("On 2 May,", "Some"),
        ("Starting at approximately 9am PST on Tuesday, March 3rd, 2026,", "Some"),
        ("Since 2026-03-04T09:15Z,", "Some"),
        ("On 04.03.2026 at 0915 UTC", "Some"),
        ("On May 2, 2025, between 10:00 and 10:45 UTC,", "For about 45 minutes, some"),
        ("From 11:30 AM to 3:20 PM PDT,", "For about 4 hours, some"),
        ("From 2 May 10:00 to 3 May 10:30,", "Some"),
        ("Between 23:00 and 01:00 UTC,", "Some"),
    ],
)
def test_a_sentence_loses_when_it_happened_and_keeps_for_how_long(opening, left):
    assert without_moments(f"{opening} {SYMPTOM}") == f"{left} {SYMPTOM.removeprefix('some ')}"


@pytest.mark.parametrize(
    "text",
    [
        "Up to 5 may fail with 503/504 errors at the 99th percentile.",
        "Version 2026.3.846 took 10.5 s on port 8443 in Asia-Pacific.",
        "Marketplace and Octopus were down for 2 hours, and 1/3 of calls failed.",
    ],
)
def test_what_only_looks_like_a_moment_stays(text):
    assert without_moments(text) == text


def test_a_sentence_that_only_says_when_is_dropped():
    text = "Slow pushes (4 March 2026)\nPushes were slow. It began at 09:15 UTC."
    assert without_moments(text) == "Slow pushes\nPushes were slow."


SPELLINGS = ["%Y-%m-%d %H:%M", "%d %B %Y", "%A, %b %d", "%I:%M %p", "%m/%d/%Y", "%H:%M:%S UTC"]


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2099, 1, 1)),  # noqa: DTZ001
    st.sampled_from(SPELLINGS),
)
def test_any_spelling_of_a_moment_is_found_and_taken_out(moment, spelling):
    text = f"Some pushes failed in Asia from {moment.strftime(spelling)}."
    assert moment_in(text)
    assert without_moments(text) == "Some pushes failed in Asia."


@pytest.mark.parametrize("is_postmortem", [False, True])
def test_the_default_labellers_input_gives_no_moment(is_postmortem):
    report = (
        "Push errors on 4 March\n\n[2026-03-04 09:15 UTC] resolved\n## Summary\nOn 4 March at "
        "09:15 UTC, some users could not push to their repositories.\n"
        "## Root cause\nA disk was full."
    )
    told = label(MainPost("acme", "one", 1, report, is_postmortem)).case.symptoms
    assert "could not push" in told
    assert not any(character.isdigit() for character in told)

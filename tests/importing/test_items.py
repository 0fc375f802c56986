"""What a team's postmortem gives: an input that tells what was seen, and references."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.importing.part_names import PartNames
from cloudir.importing.reading import read_reports
from cloudir.labelling.default_labeller import label
from cloudir.labelling.storage import MainPost

SEEN = "Riders could not unlock any bike in the north of the city for an hour."
CAUSE = "The certificate of the lock gateway had expired."
FIX = "We renewed the certificate and restarted the gateway."


@pytest.fixture
def items(tmp_path):
    """The input, and the reference of each task that gave an item."""

    def of(text, title="Review"):
        (tmp_path / "a.md").write_text(f"# {title}\n{text}")
        [read] = read_reports([tmp_path], PartNames(), None, {}).reports
        case = label(MainPost("ours", "a", 1, read.incident.report, is_postmortem=True)).case
        included = {task: r.text for task, r in case.references.items() if r.outcome == "included"}
        return case.symptoms if included else None, included

    return of


@pytest.mark.parametrize(
    "text",
    [
        f"## Summary\n{SEEN} {CAUSE} {FIX}",
        f"{CAUSE} As a result, r{SEEN[1:]}\n\n{FIX}",
        f"## Impact\n{SEEN}\n## Resolution\n- {CAUSE}\n- {FIX}",
        f"## Summary\n{CAUSE}\n## Timeline\n- 09:00 {SEEN}\n- 09:30 {FIX}\n- 09:31 Resolved.",
        f"## Summary\n{SEEN}\n## Root cause\n{CAUSE}\n## Fix\n{FIX} We will buy a monitor.\n"
        "## Lessons learned\nThe pager was misconfigured, so nobody was woken.",
    ],
)
def test_the_story_is_taken_apart_wherever_it_is_told(items, text):
    assert items(text) == (SEEN, {"root_cause": CAUSE, "mitigation": FIX})


@pytest.mark.parametrize(
    ("title", "kept"),
    [
        ("Postmortem: docks rejected riders (2026-03-04)", "Docks rejected riders"),
        ("Docks offline due to expired certificate", "Docks offline"),
        ("Gateway upgrade caused an outage of docks", "An outage of docks"),
        ("Lock gateway certificate failure", ""),
        ("Emergency renewal of certificates", ""),
    ],
)
def test_a_title_keeps_only_what_was_seen(items, title, kept):
    told, _ = items(f"## Summary\n{SEEN}\n## Root cause\n{CAUSE}", title)
    assert told == f"{kept}\n{SEEN}".strip()


def test_a_sentence_gives_its_effect_to_the_input_and_its_reason_to_the_reference(items):
    told, references = items(f"## Summary\n{SEEN[:-1]} due to a typo in a firewall rule.")
    assert (told, references) == (SEEN, {"root_cause": "A typo in a firewall rule."})


@pytest.mark.parametrize(
    "seen",
    [
        SEEN,
        pytest.param(
            "every dock showed error 503",
            marks=pytest.mark.xfail(strict=True, reason="it is unsure of this symptom"),
        ),
    ],
)
def test_a_timeline_gives_what_was_seen_until_the_cause_is_known(items, seen):
    told, _ = items(
        f"## Root cause\n{CAUSE}\n## Timeline\n- 09:00 {SEEN}\n- 09:05 Paged the slow night shift."
        "\n- 09:10 Sam noticed that every dock showed error 503.\n- 09:20 Rolled back the app."
        "\n- 09:30 Handshakes fail on port 8443."
    )
    assert seen in told
    assert not any(word in told for word in ("Paged", "Rolled", "Handshakes", "09:"))


def test_a_heading_with_no_answer_under_it_gives_no_item(items):
    text = "## Root cause\nThe cause is still unknown.\n## Resolution\nIt was caused by a storm."
    assert "mitigation" not in items(f"## Summary\n{SEEN}\n{text}")[1]
    assert items(f"## Summary\n{SEEN}\n## Root cause\nIt is still unknown.") == (None, {})


def test_a_long_report_that_tells_no_symptom_gives_no_item(items):
    background = "Each dock talks to the gateway over a mobile link, once in a minute. " * 7
    assert items(f"## Background\n{background}\n## Root cause\n{CAUSE}") == (None, {})


LAYOUT = ["\n", "\n- ", "\n## Timeline\n", "\n## Fix\n", "09:10 ", ": ", ". ", ", "]
WORDING = ["This ", ", so ", "due to ", "caused ", "noticed that ", "a bug ", "errors ", "After "]


@given(st.lists(st.sampled_from(LAYOUT + WORDING)))
def test_any_mix_of_wording_gives_spans_within_the_report(pieces):
    report = "".join(pieces)
    made = label(MainPost("ours", "a", 1, report, is_postmortem=True))
    assert all(0 <= span.start < span.end <= len(report) for span in made.spans)
    outcomes = [each.outcome for each in made.case.references.values()]
    assert made.case.symptoms or "included" not in outcomes

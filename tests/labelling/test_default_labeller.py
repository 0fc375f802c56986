"""What the default labeller does around its reading: holding, waiting and sparing the encoder."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import array

from cloudir.labelling import default_labeller, drafts, roles
from cloudir.labelling.default_labeller import label
from cloudir.labelling.outline import sentences_in
from cloudir.labelling.storage import MainPost
from cloudir.records import TASKS, Reference
from cloudir.text import tuned
from tests.support.accounts import CAUSE, FIX, REPORT, SUMMARY, TITLE, add_reports, curate

LOAD = tuned.load
TIMELINE = f"""{TITLE}
## Impact
{SUMMARY}
## Timeline
- 09:02 The latency alert for the upload tier fired.
- 09:10 The proxy's logs showed many failed handshakes.
- 09:20 We restarted the upload workers, but it did not help.
## Root cause
{CAUSE}
## Resolution
{FIX}"""


def case_of(report):
    return label(MainPost("acme", "one", 1, report)).case


@pytest.fixture
def no_encoder(monkeypatch, tmp_path):
    roles.read_sentences.cache_clear()
    monkeypatch.setattr(tuned, "load", lambda *_, **__: tuned.load_base(str(tmp_path), "main"))


def test_a_timeline_gives_findings_in_order_and_none_to_the_input():
    case = case_of(TIMELINE)
    assert [each.topic for each in case.findings] == ["alerts", "logs", "attempts"]
    assert case.findings[1].text == "The proxy's logs showed many failed handshakes."
    assert case.symptoms == f"{TITLE}\n{SUMMARY}"


def test_an_unsure_answer_is_held_and_the_user_is_told(configure, store, sql, monkeypatch, caplog):
    monkeypatch.setattr(default_labeller, "SURE", dict.fromkeys(TASKS, 1))
    caplog.set_level("INFO")
    add_reports(store, {"one": REPORT})
    curate(configure())
    assert sql("SELECT stage FROM incidents") == [("held",)]
    [told] = [each for each in caplog.messages if "wait" in each]
    assert told.startswith("Held items that wait: 2.")
    assert 'labeller = "MODEL"' in told


def test_a_short_input_gains_the_incidents_length():
    report = f"Uploads fail\nImage uploads failed for some customers in Europe. {CAUSE}"
    timed = label(MainPost("acme", "one", 1, report, is_postmortem=True, minutes=40)).case
    assert timed.symptoms.endswith("in Europe. It lasted about 40 minutes.")
    assert timed.root_cause.outcome == "included"


@pytest.mark.parametrize(("status", "stage"), [("resolved", "held"), ("postmortem", "included")])
def test_an_input_under_15_words_is_enough_only_in_a_teams_own_postmortem(
    configure, store, sql, status, stage
):
    report = f"Uploads fail\nImage uploads failed for some customers in Europe. {CAUSE}"
    add_reports(store, {"one": report}, status=status)
    curate(configure())
    assert sql("SELECT stage FROM incidents") == [(stage,)]


def test_a_cause_that_is_the_subject_of_a_symptom_does_not_repeat_it():
    effect = "caused a third of the image uploads in Europe to fail for about an hour"
    case = case_of(f"Failed uploads\nA misconfigured routing rule {effect}.")
    assert case.symptoms.endswith(f"An issue {effect}.")
    assert case.root_cause == Reference("A misconfigured routing rule.")


def test_the_second_look_takes_a_title_for_a_hint_only_beside_the_cause_that_it_names():
    title = "Certificate errors on the thumbnail proxy"

    def fits(cause):
        texts = [("root_cause", cause), ("symptom", title), ("symptom", SUMMARY)]
        return [each["fits"] for each in drafts.second_look(title, texts)[1:]]

    named, summary = fits("The certificate on the thumbnail proxy had expired.")
    unrelated, _ = fits("A firmware update had set the clocks of the clients back by a year.")
    assert named < 0.5 < summary
    assert named < unrelated


@given(*[st.floats(1e-6, 1 - 1e-6)] * 2)
def test_the_blend_of_two_chances_lies_between_them(first, second):
    assert min(first, second) - 1e-9 <= drafts._blended(first, second) <= max(first, second) + 1e-9


def test_a_symptom_keeps_how_long_it_lasted():
    seen = "For an hour, riders could not open their maps in the app."
    assert case_of(f"Review\n## Summary\n{seen} {CAUSE}").symptoms == seen


def test_of_a_pasted_log_only_the_ends_are_read():
    lines = "".join(f"\nWorker {number} has started." for number in range(5000))
    sentences = sentences_in(f"{TITLE}{lines}\n{CAUSE}")
    assert (len(sentences), sentences[0].text, sentences[-1].text) == (400, TITLE, CAUSE)


def test_a_missing_answer_is_not_blamed_on_the_report():
    case = case_of(f"{TITLE}\n{SUMMARY} {CAUSE}")
    assert case.mitigation.objection == "The default labeller found no specific remedy."


def test_with_no_download_a_crawl_keeps_its_reports_and_the_next_labels_them(
    home, sites, cloudir, sql, no_encoder, monkeypatch
):
    result = cloudir("crawl", "--source", "orvane")
    assert (result.code, "could not be downloaded" in result.err) == (1, True)
    [(stored,)] = sql("SELECT count(*) FROM incidents")
    assert (stored > 0, sql("FROM items")) == (True, [])
    monkeypatch.setattr(tuned, "load", LOAD)
    assert cloudir("crawl", "--source", "orvane").code == 0
    assert sql("FROM items")


def test_a_quiet_night_needs_no_encoder(crawled, sites, cloudir, no_encoder):
    assert cloudir("crawl").code == 0


def test_a_case_does_not_depend_on_what_was_read_before():
    first = label(MainPost("acme", "one", 1, TIMELINE))
    roles.read_sentences.cache_clear()
    case_of(REPORT)
    assert label(MainPost("acme", "one", 1, TIMELINE)) == first


def test_a_sentence_has_its_place_and_a_repeated_one_its_last():
    report = "T\n\n[undated] open\nOne. Two.\n\n[undated] resolved\nOne.\n## Cause\n- Three."
    found = [(each.text, each.place, each.update) for each in sentences_in(report)[1:]]
    assert found == [("Two.", "open", 2), ("One.", "resolved", 3), ("Three.", "Cause", 3)]


@given(st.lists(st.tuples(*[st.floats(1e-6, 1)] * 3), min_size=1, max_size=30))
def test_runs_of_words_are_in_order_and_apart(chances):
    runs = roles._runs(*array(chances).T)
    edges = [edge for first, last in runs for edge in (first, last + 0.5)]
    assert edges == sorted(edges)
    assert all(0 <= edge < len(chances) for edge in edges)

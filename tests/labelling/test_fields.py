import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.labelling.default_labeller import label
from cloudir.labelling.keywords import screened
from cloudir.labelling.storage import MainPost
from cloudir.records import TASKS, texts_of
from cloudir.text.sentences import sentence_bounds, sentences_of

STYLES = tomllib.loads(Path(__file__).with_name("styles.toml").read_text(encoding="utf-8"))
SYMPTOM = "Slow uploads\nOn 2 May, some customers saw slow uploads of images in Europe."


def label_of(report):
    """As a team's own, whose input may be shorter than a vendor's."""
    return label(MainPost("acme", "one", 1, report, is_postmortem=True))


def fields(report):
    return texts_of(report, label_of(report).spans)


def case_of(report):
    return label_of(report).case


@pytest.mark.parametrize("style", STYLES)
def test_each_style_of_report_gives_its_answers_and_an_input_without_them(style):
    wanted = STYLES[style]
    found, made = fields(wanted["report"]), case_of(wanted["report"])
    for task in TASKS:
        assert [words for words in wanted[task] if words not in found.get(task, "")] == []
        assert [words for words in wanted["neither"] if words in found[task]] == []
    assert [each.outcome for each in made.references.values()] == ["included", "included"]
    text = made.symptoms
    assert [words for words in wanted["in_input"] if words not in text] == []
    assert [words for words in wanted["not_in_input"] if words in text] == []


@pytest.mark.parametrize(
    "sentence",
    [
        "We have identified the root cause and are working on a fix.",
        "We have identified the cause of the issue and are putting mitigations in place.",
        "This was due to an internal issue.",
        "This was caused by an issue with an upstream provider.",
        "The root cause is still under investigation.",
        "A detailed root cause analysis will be shared as soon as it is available.",
        "As a result of this issue, some users may see gaps in graphs.",
        "As a result of the issue we are seeing late thumbnails in Galleries.",
        "After we called one of our storage providers, everything was resolved.",
        "This was not caused by a cyber attack.",
        "The issue with Database Migration Service is affecting a few customers.",
        "As a result of rerouting traffic, the links have returned to normal.",
        "We are still working to identify the cause of the increase in CPU usage.",
    ],
)
def test_what_names_no_specific_cause_is_none(sentence):
    assert "root_cause" not in fields(f"{SYMPTOM} {sentence}")


@pytest.mark.parametrize(
    "sentence",
    [
        "A fix has been implemented and we are monitoring the results.",
        "We have applied a mitigation to fix the issues with queued image uploads.",
        "Our team is working diligently to resolve this and restore services quickly.",
        "To prevent this in future, we have increased the size of the upload pool.",
        "We will roll back the release tomorrow.",
        "In the meantime, we recommend restarting your client.",
        "To prevent spurious alerts, we have temporarily disabled monitors based on this data.",
        "The service recovered on its own.",
        "We are now backfilling the upload statistics.",
        "On review, the severity has been adjusted from Outage to Disruption.",
    ],
)
def test_what_does_not_say_what_was_done_is_no_mitigation(sentence):
    assert "mitigation" not in fields(f"{SYMPTOM} {sentence}")


@pytest.mark.parametrize(
    "fix",
    [
        "We mitigated the incident by updating the observability configuration.",
        "In response, we halted the rollout.",
        "After flushing the thumbnail cache, images loaded quickly again.",
        "Our quota has been raised.",
    ],
)
def test_what_says_what_was_done_is_the_mitigation(fix):
    assert fields(f"{SYMPTOM} {fix}")["mitigation"] == fix


@pytest.mark.parametrize(
    "symptom",
    [
        "Customers may have had trouble reaching Backup, Site Recovery and Queues.",
        "Previews returned a high volume of internal server errors.",
        "About 9% of previews failed with server errors.",
        "About 2% of thumbnail requests resulted in an error.",
        "Uploads in other regions were not affected.",
    ],
)
def test_a_symptom_that_sounds_like_an_answer_stays_in_the_input(symptom):
    cause = "This was caused by a failed disk and a high volume of thumbnail jobs."
    assert symptom in case_of(f"{SYMPTOM} {symptom} {cause}").symptoms


def test_a_rollback_under_the_remedys_heading_is_no_plan():
    fix = "To prevent a recurrence, we rolled back the new resizer."
    assert fields(f"{SYMPTOM}\n## Mitigation\n{fix}")["mitigation"] == fix


def test_a_heading_does_not_make_a_cause_of_a_promise():
    promise = "Engineers will continue to investigate to establish the full root cause."
    assert "root_cause" not in fields(f"{SYMPTOM}\n## Root cause\n{promise}")


def test_diagnosis_workaround_and_prevention_are_found():
    found = fields(
        f"{SYMPTOM}\nDiagnosis: Uploads end with error 504.\nWorkaround: Upload smaller files.\n"
        "## Next steps\nAdd a queue."
    )
    assert (found["diagnosis"], found["workaround"], found["prevention"]) == (
        "Uploads end with error 504.",
        "Upload smaller files.",
        "Add a queue.",
    )


def test_confidence_falls_with_the_evidence():
    endings = [
        " This was caused by a disk that filled with old segments.",
        " This may be related to one of our storage providers.",
    ]
    stated, implied = (label_of(SYMPTOM + ending).confidence for ending in endings)
    assert stated > implied


def test_the_keyword_screen_takes_a_vague_cause_and_drops_one_without_a_keyword():
    vague = f"{SYMPTOM} This was due to an internal issue."
    unannounced = f"{SYMPTOM} The slowness began after a database migration."
    causes = [
        texts_of(report, screened(report, label_of(report).spans)).get("root_cause")
        for report in (vague, unannounced)
    ]
    assert causes == ["This was due to an internal issue.", None]


def test_sentences_end_at_stops_and_headings_but_not_at_abbreviations_or_wraps():
    text = (
        "## Impact\nuploads, e.g. Images, failed at 9 a.m. UTC for\nsome users. It was v1.2. Next"
    )
    assert sentences_of(text) == [
        "## Impact",
        "uploads, e.g. Images, failed at 9 a.m. UTC for\nsome users.",
        "It was v1.2.",
        "Next",
    ]


@given(st.text())
def test_sentences_hold_every_visible_character_once(text):
    kept = "".join(text[start:end] for start, end in sentence_bounds(text))
    assert "".join(kept.split()) == "".join(text.split())


PIECES = [word for style in STYLES.values() for word in style["report"].split(" ")]


@given(st.lists(st.sampled_from([*PIECES, "\n", "\n## ", "\n- ", "due to", ",", "İ", "😀"])))
def test_any_jumble_gives_spans_inside_it_and_no_included_input_that_holds_its_reference(pieces):
    report = f"{SYMPTOM} {' '.join(pieces)}"
    assert all(0 <= span.start < span.end <= len(report) for span in label_of(report).spans)
    case = case_of(report)
    included = [each.text for each in case.references.values() if each.outcome == "included"]
    assert not [text for text in included if text in case.symptoms]

import pytest

from cloudir.dataset.clauses import title_without_answers, without_answers
from cloudir.dataset.failure_types import failure_type
from cloudir.dataset.items import preview
from cloudir.dataset.leaks import Answers
from cloudir.dataset.references import shorten
from cloudir.labelling.words import words_of
from cloudir.records import Label
from tests.support.accounts import CAUSE, FIX, REPORT, SUMMARY, TITLE, marked

ANSWERS = Answers("A bad deploy by an upstream provider left the disk full.", "We rolled it back.")


def imported(**texts):
    return preview(Label("acme", "one", 1, "single", "import", texts), TITLE, REPORT)


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        ("Pushes failed for 5% of users.", "Pushes failed for 5% of users."),
        ("Pushes failed due to a full disk.", "Pushes failed."),
        ("Pushes failed due to a full disk, affecting Asia.", "Pushes failed, affecting Asia."),
        ("Due to a bad deploy, pushes failed in Asia.", "Pushes failed in Asia."),
        ("A bad deploy caused pushes to fail.", "An issue caused pushes to fail."),
        ("Pushes failed after a bad deploy.", "Pushes failed."),
        ("Pushes failed for an hour, and we rolled back.", "Pushes failed for an hour."),
        ("Pushes timed out for teams with that provider.", "Pushes timed out for teams."),
        ("Pushes failed and showed a full disk.", "Pushes failed."),
        ("The push issue was caused by a bad deploy.", ""),
        ("We restarted the push servers.", ""),
    ],
)
def test_a_sentence_loses_its_leak_and_keeps_its_symptom(sentence, left):
    assert without_answers(sentence, ANSWERS) == left


@pytest.mark.parametrize(
    ("title", "left"),
    [
        ("Git: pushes fail", "Git: pushes fail"),
        ("Push errors due to a bad deploy", "Push errors"),
        ("Datacenter power event – Lakeside", "Lakeside"),
        ("Full disk slows pushes to large repositories", "[…] slows pushes to large repositories"),
    ],
)
def test_a_title_loses_its_leak(title, left):
    assert title_without_answers(title, "Pushes failed.", ANSWERS) == left


@pytest.mark.parametrize(
    "cause",
    [
        "From preliminary analysis, the root cause of the issue was a full disk on two nodes.",
        "On 2 May, between 10:00 and 11:00 UTC, uploads were slow due to a full disk on two nodes.",
        "We determined that this was caused by a full disk on two nodes.",
        "Due to a full disk on two nodes, uploads were slow.",
    ],
)
def test_a_reference_opens_with_the_cause_itself(cause):
    assert shorten("root_cause", [cause]) == "A full disk on two nodes."


@pytest.mark.parametrize(
    ("task", "told", "reference"),
    [
        ("root_cause", "A full disk: https://acme.example/disks", "A full disk."),
        ("root_cause", "A bug broke links on https://acme.example/home.", "A bug broke links."),
        ("root_cause", "A bug filled a disk. A memory leak in detail:", "A bug filled a disk."),
        ("mitigation", "Pushes failed until we reverted the change.", "We reverted the change."),
        (
            "mitigation",
            "A node failed, and we restarted it.",
            "A node failed, and we restarted it.",
        ),
    ],
)
def test_a_reference_stands_on_its_own(task, told, reference):
    assert shorten(task, [told]) == reference


def test_a_long_section_keeps_its_fault_and_loses_its_background():
    background = "The uploader is a global service that stores images in regional buckets. " * 9
    fault = "A configuration change removed the permission that it needed."
    assert shorten("root_cause", [background + fault]) == fault


def test_a_reference_keeps_what_worked_and_not_the_alert_or_a_vain_attempt():
    response = [
        "Engineers were alerted by monitoring at 10:02 UTC.",
        "We restarted the nodes, but this did not help.",
        "At 10:40 UTC, we rolled back the release, which restored uploads.",
    ]
    assert shorten("mitigation", response) == "We rolled back the release, which restored uploads."


def test_one_endless_sentence_is_cut():
    assert 50 < len(words_of(shorten("root_cause", ["A disk filled up, " * 90]))) <= 100


@pytest.mark.parametrize(
    ("cause", "kind"),
    [
        ("A configuration change that overloaded the proxy.", "configuration"),
        ("An outage at an upstream DNS provider.", "dependency"),
        ("A retry storm spread from cell to cell.", "cascading_failure"),
        ("A surge in traffic exhausted the connection pool.", "resource_exhaustion"),
        ("A race condition in the scheduler.", "software_bug"),
        ("Road works cut a fibre.", "infrastructure"),
        ("Daylight saving time.", "other"),
    ],
)
def test_failure_types(cause, kind):
    assert failure_type(cause) == kind


def test_marked_leaks_leave_the_title_and_the_summary():
    for leak, told in [
        (" in Europe", f"{TITLE}\n{SUMMARY.replace(' in Europe', '')}"),
        ("Slow ", f"image uploads\n{SUMMARY}"),
    ]:
        label = marked(REPORT, summary=SUMMARY, root_cause=CAUSE, leak=leak)
        assert preview(label, TITLE, REPORT)[0].input == told


def test_a_label_with_no_symptoms_gets_those_that_the_rules_find():
    cause, fix = preview(marked(REPORT, root_cause=CAUSE), TITLE, REPORT)
    assert (cause.outcome, cause.input) == ("included", f"{TITLE}\n{SUMMARY}")
    assert (fix.outcome, fix.reason) == ("no_answer", "The report does not say what was done.")


def test_the_input_stays_when_only_the_answers_are_reworded():
    before = imported(summary=SUMMARY, root_cause=CAUSE, mitigation=FIX)
    after = imported(summary=SUMMARY, root_cause="Nobody renewed the proxy's TLS certificate.")
    assert after[0].input == before[0].input == before[1].input
    assert after[0].version != before[0].version


def test_an_input_that_still_holds_its_reference_is_held_for_that_task_alone():
    summary = "Uploads failed all day, as the clocks on the resizers ran five minutes ahead."
    cause, fix = imported(summary=summary, root_cause="Resizer clocks ran ahead.", mitigation=FIX)
    assert (cause.outcome, cause.reason) == ("held", "The input gives the answer away.")
    assert fix.outcome == "included"


def test_a_consensus_overrules_the_guard():
    summary = "Uploads failed all day, as the clocks on the resizers ran five minutes ahead."
    texts = {"summary": summary, "root_cause": "Resizer clocks ran ahead."}
    [cause, _] = preview(Label("acme", "one", 1, "consensus", "import", texts), TITLE, REPORT)
    assert cause.outcome == "included"


def test_an_input_that_says_nothing_is_held():
    [cause, _] = imported(summary="We apologize for the trouble.", root_cause=CAUSE)
    assert (cause.outcome, cause.reason) == ("held", "The input says too little to answer from.")

import pytest

from cloudir.labelling.default_labeller import symptoms_of
from cloudir.labelling.leaks import gives_away
from cloudir.labelling.linear import failure_type
from cloudir.labelling.marked import answers_in, imported_case, marked_case
from cloudir.labelling.words import words_of
from cloudir.records import Reference, Span
from cloudir.sample.sites import load_reports
from tests.support.accounts import CAUSE, FIX, REPORT, SUMMARY, TITLE, marked


def imported(**texts):
    return imported_case(REPORT, texts, ())


def marked_in(*sentences):
    """The case of a report whose summary, cause and fix are these, each marked."""
    report = f"{TITLE}\n{' '.join(sentences)}"
    fields = zip(("summary", "root_cause", "mitigation"), sentences, strict=False)
    return marked_case(
        report, tuple(Span(f, report.index(s), report.index(s) + len(s)) for f, s in fields)
    )


def shorten(task, sentences):
    return imported(**{task: " ".join(sentences)}).references[task].text


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        ("Pushes failed for 5% of users.", "Pushes failed for 5% of users."),
        ("Pushes failed in Asia due to a full disk.", "Pushes failed in Asia."),
        ("Due to a bad deploy, pushes failed in Asia.", "Pushes failed in Asia."),
        (
            "A bad deploy caused elevated error rates for customers in Asia.",
            "Elevated error rates for customers in Asia.",
        ),
        pytest.param(
            "A bad deploy caused pushes to fail in Asia.",
            "An issue caused pushes to fail in Asia.",
            marks=pytest.mark.xfail(strict=True, reason="it is unsure of this second symptom"),
        ),
        ("Pushes in Ireland failed due to a full disk.", "Pushes in Ireland failed."),
        (
            "Some pushes in Peru failed due to a full disk, and clones in Asia were refused.",
            "Some pushes in Peru failed. Clones in Asia were refused.",
        ),
        ("Pushes failed for an hour, and we rolled back the deploy.", "Pushes failed for an hour."),
        (
            "We are investigating slow pushes in Asia and will post an update soon.",
            "Slow pushes in Asia.",
        ),
        (
            "Requests failed in Oslo, Lima, Pune, Cork, Graz, Kobe, Linz and Bern.",
            "Requests failed in Oslo, Lima, Pune and others.",
        ),
        (
            "Requests failed in Oslo, Lima, Pune, Cork (and, less often, Graz), Linz and Bern.",
            "Requests failed in Oslo, Lima, Pune and others.",
        ),
        (
            "Searches failed for some users because of query timeouts.",
            "Searches failed for some users.",
        ),
        ("Requests failed only for users in that country.", ""),
        ("Were unable to create new projects.", ""),
        ("<SOME/ALL> customers saw errors in Acme Wiki.", ""),
        ("On Monday, <SOME/ALL> customers saw errors in Acme Wiki.", ""),
        ("We are investigating degraded performance for some Acme services.", ""),
        ("We continue to work on resolving the access grant for Acme Wiki.", ""),
        ("The push issue was caused by a bad deploy.", ""),
        ("We restarted the push servers.", ""),
        ("We will provide an update within 30 minutes.", ""),
    ],
)
def test_a_sentence_loses_its_leak_and_keeps_its_symptom(sentence, left):
    assert symptoms_of(f"{TITLE}\n{SUMMARY} {sentence}") == f"{TITLE}\n{SUMMARY} {left}".strip()


@pytest.mark.parametrize(
    ("title", "left"),
    [
        ("Git: pushes fail", "Git: pushes fail"),
        ("Push errors due to a bad deploy", "Push errors"),
        ("Post Incident Review (PIR) – Fiber cut – West Lakeside", "West Lakeside"),
        ("Expired certificate on the push gateway", ""),
    ],
)
def test_a_title_loses_its_leak(title, left):
    assert symptoms_of(f"{title}\n{SUMMARY}") == f"{left}\n{SUMMARY}".strip()


def test_an_open_incident_gives_an_input_with_the_symptoms_of_every_update():
    updates = [
        "We are investigating reports of slow image uploads in Europe.",
        "Customers also see blank thumbnails and a 504 error in shared galleries.",
        "We have identified the root cause and are working on a fix.",
    ]
    text = symptoms_of(TITLE + "".join(f"\n\n[undated] update\n{each}" for each in updates))
    assert "Slow image uploads in Europe" in text
    assert updates[1] in text
    assert "fix" not in text
    assert symptoms_of("Incident\nWe are looking into it.") == ""


@pytest.mark.parametrize(
    ("incident_id", "symptom"),
    [
        ("qf17", "started twice"),
        ("qf17", "deployments were repeated"),
    ],
)
def test_a_forecasts_input_has_the_samples_symptom(incident_id, symptom):
    [report] = [each for each in load_reports() if each.id == incident_id]
    assert symptom in symptoms_of(f"{report.title}\n\n[undated] resolved\n{report.summary}")


def test_an_input_gives_a_reference_away_only_by_naming_its_fault():
    reference = "An expired certificate on the image proxy."
    assert not gives_away("Image uploads failed in Europe.", reference)
    assert gives_away("Uploads failed once the proxy's certificate had expired.", reference)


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
        pytest.param(
            *(
                "root_cause",
                "A bug filled a disk. A memory leak in detail:",
                "A bug filled a disk.",
            ),
            marks=pytest.mark.xfail(strict=True, reason="it takes the lead-in for a cause"),
        ),
        ("mitigation", "Pushes failed until we reverted the change.", "We reverted the change."),
        (
            "mitigation",
            "Some users saw errors until we reverted the change.",
            "We reverted the change.",
        ),
        (
            "mitigation",
            "A node failed, and we restarted it.",
            "A node failed, and we restarted it.",
        ),
    ],
)
def test_a_reference_stands_on_its_own(task, told, reference):
    assert shorten(task, [told]) == reference


@pytest.mark.xfail(strict=True, reason="it quotes the second cause without its symptom")
def test_a_later_sentence_of_a_reference_keeps_the_symptom_that_its_cause_explains():
    second = "Some emails were delayed due to an expired certificate on the mail relay."
    assert shorten("root_cause", ["A bad deploy filled a disk.", second]).endswith(second)


def test_a_long_section_keeps_its_fault_and_loses_its_background():
    background = "The uploader is a global service that stores images in regional buckets. " * 9
    fault = "A configuration change removed the permission that it needed."
    reference = shorten("root_cause", [background + fault])
    assert reference.endswith(fault)
    assert reference.count("uploader") <= 1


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
        ("image ", f"Slow uploads\n{SUMMARY}"),
    ]:
        label = marked(REPORT, summary=SUMMARY, root_cause=CAUSE, leak=leak)
        assert label.case.symptoms == told


def test_a_label_with_no_symptoms_gets_those_that_the_rules_find():
    case = marked(REPORT, root_cause=CAUSE).case
    assert (case.root_cause.outcome, case.symptoms) == ("included", f"{TITLE}\n{SUMMARY}")
    assert case.mitigation == Reference("", "The report does not say what was done.")


def test_the_input_stays_when_only_the_answers_are_reworded():
    before = imported(summary=SUMMARY, root_cause=CAUSE, mitigation=FIX)
    after = imported(summary=SUMMARY, root_cause="Nobody renewed the proxy's TLS certificate.")
    assert after.symptoms == before.symptoms
    assert after.root_cause != before.root_cause


def test_an_input_that_still_holds_its_reference_is_held_for_that_task_alone():
    case = marked_in(SUMMARY, "Image uploads timed out.", FIX)
    assert case.root_cause.objection == "The input gives the answer away."
    assert case.mitigation.outcome == "included"


def test_a_consensus_overrules_the_guard():
    summary = "Uploads failed all day, as the clocks on the resizers ran five minutes ahead."
    case = imported(summary=summary, root_cause="Resizer clocks ran ahead.")
    assert case.root_cause.outcome == "included"


def test_an_input_that_says_nothing_is_held():
    case = marked_in("We apologize for the trouble.", CAUSE)
    assert case.root_cause.objection == "The input says too little to answer from."


@pytest.mark.parametrize(
    ("cell", "outcome"), [("DNS", "included"), (CAUSE, "included"), ("Still unknown", "held")]
)
def test_a_tables_cell_stands_as_typed_unless_it_says_nothing(cell, outcome):
    reference = answers_in({"root_cause": cell}).root_cause
    assert (reference.text, reference.outcome) == (f"{cell.removesuffix('.')}.", outcome)


def test_an_imported_label_gives_only_the_parts_that_it_has():
    case = imported(root_cause=CAUSE)
    assert (case.symptoms, case.findings, case.mitigation) == (None, None, None)

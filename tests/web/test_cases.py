"""The app shows the case in force, and changes only the parts that a person changes."""

import csv

import pytest
from selenium.webdriver import Keys

from cloudir.annotation import annotators
from cloudir.errors import BadInputError
from cloudir.store.engine import run
from tests.support.annotating import (
    CAUSE,
    FIX,
    MODELS_CASE,
    OTHER,
    SUMMARY,
    add_model_label,
    add_report,
    publish,
    serving,
)
from tests.support.browser import accessibility_faults, console_errors, wait_for
from tests.support.tab import Tab

# All that is in force, held items too, but for its tier and its author.
IN_FORCE = """
    SELECT
        task, outcome, reason, input, reference, failure_type, started_at, summary, impact,
        root_cause, mitigation, ARRAY(SELECT topic || ': ' || text FROM findings ORDER BY position)
    FROM internal.best_labels
    JOIN internal.proposals AS proposals USING (label_id)
    LEFT JOIN internal.item_versions AS versions ON versions.version = proposals.version
    ORDER BY task
"""
TEXTS = """
    SELECT symptoms, cases.root_cause.text, cases.mitigation.objection, len(findings)
    FROM internal.best_labels JOIN internal.cases AS cases USING (label_id)
"""
MARKUP = "</textarea></script><img src=x onerror=alert(1)>"
TYPED = "Customers in Europe could not upload a part of their photos for 40 minutes."
POSTMORTEM = f"""# Photo uploads fail
Date: 2026-03-02

## Impact
{SUMMARY}

## Root cause
{CAUSE}

## Resolution
{FIX}
"""
SHEET = {
    "incident_id": "uploads",
    "input": TYPED,
    "findings": "logs: Handshakes were refused.",
    "root_cause": "Nobody renewed the gateway's certificate.",
    "mitigation": "",
}
TABLE = {
    "id": "uploads",
    "title": "Photo uploads fail",
    "started_at": "2026-03-02 09:00",
    "impact": SUMMARY,
    "root_cause": "Nobody renewed the certificate of the storage gateway, so it expired.",
}


@pytest.fixture
def modelled(one_report, store):
    add_model_label(store, "first")


@pytest.fixture
def import_file(home, cloudir):
    (home / "cloudir.toml").write_text('[sources.ours]\nallow_annotators = ["annotator-a"]\n')

    def run_import(content):
        path = home / ("uploads.md" if isinstance(content, str) else "rows.csv")
        with path.open("w", newline="") as file:
            if isinstance(content, str):
                file.write(content)
            else:
                csv.writer(file).writerows([content, content.values()])
        result = cloudir("import", "reports", str(path), "--source", "ours")
        assert result.code == 0, result.err

    return run_import


def test_accepting_a_models_case_changes_only_its_tier(modelled, open_lab, browser, store, sql):
    before = sql(IN_FORCE), sql("SELECT spans FROM internal.best_labels")
    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store)
        for name, tier in ("annotator-a", "single"), ("annotator-b", "consensus"):
            tab.sign_in(name).visit("/annotate", "#report")
            assert tab.text("#preview .symptoms") == MODELS_CASE.symptoms
            assert MODELS_CASE.findings[1].text in tab.text("#preview .findings")
            assert tab.text("#author") == "Written by writer"
            assert tab.text("#submit") == "Accept"
            tab.leave_by(Keys.ENTER)
            wait_for(browser, lambda tier=tier: sql("SELECT tier FROM items") == [(tier,)])
            assert (sql(IN_FORCE), sql("SELECT spans FROM internal.best_labels")) == before


@pytest.mark.parametrize("content", [POSTMORTEM, TABLE], ids=["postmortem", "table"])
def test_accepting_an_imported_report_changes_only_its_tier(import_file, open_lab, sql, content):
    import_file(content)
    before = sql(IN_FORCE)
    assert sql("SELECT count(*) FROM items WHERE task = 'root_cause'") == [(1,)]
    lab = open_lab()
    lab.seats("a")[0].label()
    lab.file()
    assert sql("SELECT author FROM labels") == [("annotator-a",)]
    assert sql(IN_FORCE) == before


def test_a_sheets_text_is_shown_even_in_the_blank_share_and_stays(
    import_file, open_lab, browser, store, sql
):
    import_file(POSTMORTEM)
    import_file(SHEET)
    before = sql(IN_FORCE)
    with serving(open_lab(blank_share=1).app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        assert tab.text("#preview .symptoms") == TYPED
        assert tab.text("#preview .reference") == SHEET["root_cause"]
        assert tab.text("#submit") == "Accept"
        tab.leave_by(Keys.ENTER)
    assert sql("SELECT author FROM labels") == [("annotator-a",)]
    assert sql(IN_FORCE) == before
    import_file(SHEET)
    assert sql(IN_FORCE) == before


def test_a_sheet_that_comes_while_the_page_is_open_is_not_replaced(import_file, open_lab, sql):
    import_file(POSTMORTEM)
    lab = open_lab()
    [a] = lab.seats("a")
    a.open()
    import_file(SHEET)
    a.send("label", a.state["work"]).raise_for_status()
    lab.file()
    assert sql("SELECT annotator FROM internal.annotations") == [("annotator-a",)]
    assert sql("SELECT input FROM items") == [(TYPED,)]


def test_a_report_that_may_give_no_answer_stays_held_and_the_page_says_why(
    store, open_lab, browser, sql
):
    doubtful = {"summary": SUMMARY, "mitigation": "The rollback was successful."}
    add_report(store, "vague", text=" ".join(doubtful.values()), marked=doubtful)
    hold = "{'text': mitigation.text, 'objection': 'The report may not give an answer.'}"
    with store.transaction() as session:
        run(session.connection, f"UPDATE internal.cases SET mitigation = {hold}")
    publish(store)
    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        assert tab.text("#preview .mistake") == "Held back. The report may not give an answer."
        tab.leave_by(Keys.ENTER)
    assert sql("SELECT tier, (SELECT count(*) FROM items) FROM labels") == [("single", 0)]


def test_only_a_part_whose_marks_changed_is_written_from_them(modelled, open_lab, sql):
    lab = open_lab()
    [a] = lab.seats("a")
    a.label(summary=SUMMARY, root_cause=OTHER, mitigation=FIX)
    lab.file()
    assert sql(TEXTS) == [(MODELS_CASE.symptoms, OTHER, "It is vague.", 2)]

    a.reopen()
    a.label(impact=SUMMARY, root_cause=OTHER, mitigation=FIX)
    lab.file()
    assert sql(TEXTS) == [(f"Uploads fail\n{SUMMARY}", OTHER, "It is vague.", 2)]


def test_a_blank_page_hides_a_models_case_and_keeps_its_findings(modelled, open_lab, sql):
    lab = open_lab(blank_share=1)
    [a] = lab.seats("a")
    a.label(summary=SUMMARY, root_cause=CAUSE)
    lab.file()
    assert "handshakes" not in a.html
    assert "ran out" not in a.html
    assert sql("SELECT reference, (SELECT count(*) FROM findings) FROM items") == [(CAUSE, 2)]


def test_a_revised_report_shows_the_case_that_people_had_written(lab, store, sql):
    a, b = lab.seats("ab")
    a.open()
    a.send("label", a.state["work"] | {"typed": {"symptoms": TYPED}}).raise_for_status()
    lab.file()
    add_report(store, "first", text=f"It is over. {SUMMARY} {CAUSE} {FIX}", revision=2)
    publish(store)
    lab.file()
    b.open()
    assert b.state["preview"]["symptoms"] == TYPED
    marks = b.marked(summary=SUMMARY, root_cause=CAUSE, mitigation=FIX)
    assert b.state["work"]["spans"] == marks["spans"]


def test_a_label_of_an_earlier_version_opens_with_the_items_that_it_gave(lab, store, sql):
    [a] = lab.seats("a")
    a.label()
    lab.file()
    dated = f"On 2 March 2026 at 09:00 UTC. {SUMMARY}"
    as_migrated = f"""
        UPDATE internal.cases SET symptoms = '{dated}', findings = NULL
        WHERE label_id IN (SELECT label_id FROM internal.annotations);
        DELETE FROM internal.proposals
    """
    with store.transaction() as session:
        run(session.connection, as_migrated)
    publish(store)
    before = sql("FROM items ORDER BY task")
    a.reopen()
    a.open()
    assert a.state["preview"]["symptoms"] == dated
    a.send("label", a.marked(summary=SUMMARY, root_cause=CAUSE, prevention=OTHER, mitigation=FIX))
    lab.file()
    assert sql("SELECT prevention FROM labels") == [(OTHER,)]
    assert sql("FROM items ORDER BY task") == before


def test_typed_text_is_the_item_and_a_difference_in_it_is_adjudicated(
    modelled, open_lab, browser, store, sql
):
    symptoms, cause = (
        f"{TYPED} {MARKUP}",
        f"A certificate lapsed. {MARKUP[:11]}Nobody had a reminder.",
    )
    lab = open_lab()
    with serving(lab.app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        tab.press("e")
        tab.type("#symptoms", "The storage gateway's certificate ran out.")
        tab.wait_for("#faults", "The symptoms hold the root cause")
        tab.click("Submit", "footer")
        tab.wait_for("#toast", "Not submitted")
        tab.type("#symptoms", symptoms)
        tab.type("#root_cause", cause)
        tab.type("#mitigation", "")
        tab.click("Add a finding")
        tab.press(MARKUP)
        tab.click("Earlier", "#text li:last-of-type")
        tab.click("Delete", "#text li:first-of-type")
        browser.find_element("css selector", "#text li:last-of-type select").send_keys("metrics")
        assert accessibility_faults(browser) == []
        browser.refresh()
        tab.wait_for("#preview .findings", f"changes {MARKUP}metrics")
        assert tab.text("#preview .symptoms") == symptoms
        tab.leave_by(Keys.ENTER)
        wait_for(browser, lambda: sql("SELECT input, reference FROM items") == [(symptoms, cause)])
        findings = [("changes", MARKUP), ("metrics", MODELS_CASE.findings[1].text)]
        assert sql("SELECT topic, text FROM findings ORDER BY position") == findings
        tab.leave_by_click("Your work")
        assert cause in tab.text(".submissions")

        tab.sign_in("annotator-b").visit("/annotate", "#report")
        assert "Nobody had a reminder" not in browser.page_source
        tab.leave_by(Keys.ENTER)

        tab.sign_in("annotator-c").visit("/adjudicate", "#dispute button")
        assert tab.text("#dispute tbody th") == "Root causeMitigationSymptomsFindings"
        assert MARKUP in tab.text("#side-0-symptoms")
        tab.press("b", "b", "a", "a")
        tab.wait_for("#preview .symptoms", symptoms)
        assert accessibility_faults(browser) == []
        tab.leave_by(Keys.ENTER)
        assert [each for each in console_errors(browser) if "status of 422" not in each] == []
    assert sql("SELECT tier, failure_type FROM items") == [("consensus", "dependency")]
    assert sql(TEXTS) == [(symptoms, MODELS_CASE.root_cause.text, "It is vague.", 2)]
    assert sql("SELECT topic, text FROM findings ORDER BY position") == findings
    assert sql("SELECT kappa FROM agreement WHERE field = 'root_cause'") == [(1.0,)]


@pytest.mark.parametrize("name", ["import", "Sheet"])
def test_no_annotator_has_the_name_of_an_imported_labels_author(store, name):
    with pytest.raises(BadInputError, match="Choose another name"):
        annotators.add(store, name)

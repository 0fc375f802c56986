"""Colleagues, tabs, the network and the hand do the unexpected. In real Chromium."""

import pytest
from selenium.webdriver import Keys

from tests.support.annotating import AUTOMATIC, CAUSE, OTHER, add_report, publish, serving
from tests.support.browser import wait_for
from tests.support.tab import Tab

PRESS_ENTER_ON_ARRIVAL = """
addEventListener("DOMContentLoaded", () =>
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true})));
"""


@pytest.fixture
def two_reports(one_report, store):
    add_report(store, "older", day=0)
    publish(store)


@pytest.fixture
def disputed(lab):
    a, b = lab.seats("ab")
    a.label(**AUTOMATIC | {"root_cause": OTHER})
    lab.file()
    b.label()
    lab.file()
    return a, b


def test_a_release_outlasts_the_taking_of_a_side(store, open_lab, browser, sql):
    thin = {"summary": "It was slow.", "root_cause": CAUSE}
    add_report(store, "thin", text=" ".join([*thin.values(), OTHER]), marked=thin)
    publish(store)
    lab = open_lab()
    for seat, field in zip(lab.seats("ab"), ("prevention", "workaround"), strict=True):
        seat.open()
        seat.send("label", seat.marked(**thin, **{field: OTHER}) | {"released": True})
        lab.file()
    [released] = sql("SELECT input, reference FROM items")
    with serving(lab.app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-c")
        tab.visit("/adjudicate", "#dispute button")
        tab.mark("monitoring", "Root cause")
        tab.wait_for("#toast", "its release has ended")
        tab.press("u", "a")
        tab.mark("monitoring", "Workaround")
        tab.leave_by(Keys.ENTER)
    assert sql("SELECT tier, input, reference FROM items") == [("consensus", *released)]


def test_abandoned_marks_and_an_undone_submission_lead_to_the_next_report(
    two_reports, open_lab, browser, store, sql
):
    with serving(open_lab(undo_seconds=30).app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        with tab.another_tab():
            tab.visit("/annotate", "#report")
            with tab.offline():
                tab.mark("monitoring", "Workaround")
                tab.wait_for("#saved", "Not saved")
                browser.get("about:blank")
        tab.mark("uploads", "Impact")
        tab.wait_for("#saved", "Draft saved")
        with tab.leaving():
            tab.drag("monitoring", "monitoring")
            tab.press("5", Keys.ENTER)
        tab.wait_for("h1", "(older)")

        tab.leave_by("u")
        assert tab.text("#report .prevention") == OTHER
        tab.leave_by(Keys.ENTER)
        tab.wait_for("h1", "(older)")

        with tab.another_tab():
            tab.visit("/history", ".submissions")
            tab.leave_by_click("Change")
            tab.mark("monitoring", "Workaround")
            tab.wait_for("#saved", "Draft saved")
        browser.refresh()
        assert "(older)" in tab.text("h1")
    own = "SELECT prevention, workaround FROM internal.labels WHERE author = 'annotator-a'"
    assert sql(own) == [(OTHER, None)]


def test_marks_in_a_tab_that_another_has_overtaken_do_not_come_back(
    two_reports, open_lab, browser, store
):
    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        with tab.another_tab():
            tab.visit("/annotate", "#report")
            tab.leave_by(Keys.ENTER)
        tab.mark("monitoring", "Workaround")
        tab.wait_for("#toast", "out of date")
        browser.refresh()
        tab.wait_for("#toast", "You have submitted or skipped that report since")
        assert "(older)" in tab.text("h1")


def test_a_correction_that_is_left_hides_no_dispute(disputed, lab, browser):
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        tab.leave_by_click("Your work")
        tab.leave_by_click("Change")
        browser.back()
        assert lab.seats("c")[0].open("adjudicate") == "first"


@pytest.mark.parametrize("has_draft", [False, True])
def test_the_other_party_sees_a_proposal_on_reloading(disputed, lab, browser, sql, has_draft):
    _, b = disputed
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        tab.visit("/adjudicate", "#dispute button")
        b.open("adjudicate")
        if has_draft:
            tab.press("a")
            tab.wait_for("#saved", "Draft saved")
        b.send("label", b.marked(**AUTOMATIC)).raise_for_status()
        tab.visit("/adjudicate", "[data-action=takeProposal]")
        if has_draft:
            assert tab.text("#report .root_cause") == OTHER
            tab.click("Take what annotator-b proposes")
        assert tab.text("#report .root_cause") == CAUSE
        tab.press(Keys.ENTER)
        tab.leave_by(Keys.ENTER)
    assert sql("SELECT tier, root_cause FROM labels") == [("consensus", CAUSE)]


def test_a_label_submitted_offline_is_sent_later_or_plainly_not(lab, browser, sql):
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        with tab.leaving(), tab.offline():
            tab.press(Keys.ENTER)
            tab.wait_for("dialog[open]", "Not sent yet")
            tab.click("Stop trying")
            tab.wait_for("#toast", "It was not sent")
            tab.press(Keys.ENTER)
            tab.wait_for("dialog[open]", "Not sent yet")
        assert "Label saved" in tab.text("#toast")
    assert sql("SELECT author FROM labels") == [("annotator-a",)]


def test_a_double_enter_is_one_submission_and_a_slipped_click_a_click(
    two_reports, open_lab, browser, store, sql
):
    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        tab.drag("monitoring", "monitoring", slip=4)
        assert tab.text("#report .selected") == OTHER
        script = {"source": PRESS_ENTER_ON_ARRIVAL}
        added = browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", script)
        try:
            tab.leave_by(Keys.ENTER, Keys.ENTER)
        finally:
            browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", added)
        assert "(older)" in tab.text("h1")
    assert sql("SELECT count(*) FROM internal.annotations") == [(1,)]


def test_a_verdict_outlasts_the_network_an_accepted_label_and_a_changed_item(
    evaluated, open_lab, browser, store, sql
):
    verdicts = "SELECT verdict, outdated FROM verdicts"
    lab = open_lab(review_models='["constant"]')
    with serving(lab.app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        tab.visit("/review", ".answer")
        with tab.leaving(), tab.offline():
            tab.press("7")
            tab.wait_for("dialog[open]", "Not sent yet")
        wait_for(browser, lambda: sql(verdicts))
        [(source, incident_id, task)] = sql("SELECT source, incident_id, task FROM verdicts")
        of_it = f"WHERE source = '{source}' AND event_id = '{incident_id}'"

        [(subject,)] = sql(f"SELECT subject FROM internal.open_cases {of_it}")
        [b] = lab.seats("b")
        b.open()
        b.client.post("/api/reopen/annotate", json={"subject": subject}).raise_for_status()
        assert b.label() == incident_id
        wait_for(browser, lambda: sql(f"FROM internal.best_labels {of_it} AND tier = 'single'"))
        assert sql(verdicts) == [("no_answer", False)]

        b.reopen()
        b.open()
        typed = {"typed": {task: "A squirrel had chewed through the uplink."}}
        b.send("label", b.state["work"] | typed).raise_for_status()
        tab.visit("/review", ".warning a")
        assert sql(verdicts) == [("no_answer", True)]
        tab.leave_by_click("1 of your verdicts")
        assert "Outdated" in tab.text(".submissions")
        tab.leave_by_click("Change")
        assert "has changed since" in tab.text(".warning")
        tab.leave_by("6")
        wait_for(browser, lambda: sql(verdicts) == [("restates_symptoms", True)])

        b.reopen()
        b.open()
        typed = {"typed": {"symptoms": "Pages of the main site were slow for many users all day."}}
        b.send("label", b.state["work"] | typed).raise_for_status()
    assert sql(verdicts) == [("restates_symptoms", True)]

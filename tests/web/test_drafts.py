"""Marks outlast the network, the lease and another tab. In real Chromium."""

from selenium.webdriver import Keys

from tests.support.annotating import CAUSE, OTHER, SUMMARY, add_report, publish, serving
from tests.support.tab import Tab


def test_a_failed_save_shows_and_is_tried_again(lab, browser):
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        with tab.offline():
            tab.mark("monitoring", "Root cause")
            tab.wait_for("#saved", "Not saved")
            assert OTHER not in tab.text("#preview")
        tab.wait_for("#saved", "Draft saved")
        assert OTHER in tab.text("#preview")


def test_marks_made_offline_outlast_the_lease_and_the_report_going_to_others(
    one_report, open_lab, browser, store, sql
):
    add_report(store, "older", day=0)
    publish(store)
    lab = open_lab(lease_minutes=1e-9)
    with serving(lab.app) as address:
        tab = Tab(browser, address, store).sign_in("annotator-a")
        with tab.offline():
            tab.mark("monitoring", "Prevention")
            tab.wait_for("#saved", "Not saved")
            browser.get("about:blank")
        for seat in lab.seats("bc"):
            assert seat.label() == "first"
            lab.file()
        browser.get(f"{address}/annotate")
        tab.wait_for("#report .prevention", OTHER)
        assert "(first)" in tab.text("h1")
        tab.leave_by(Keys.ENTER)
        assert "(older)" in tab.text("h1")
    own = "SELECT incident_id, prevention FROM internal.labels WHERE author = 'annotator-a'"
    assert sql(own) == [("first", OTHER)]


def test_an_older_tab_asks_before_it_replaces_a_newer_tabs_marks(lab, browser, sql):
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        tab.mark("uploads", "Impact")
        tab.wait_for("#saved", "Draft saved")
        with tab.another_tab():
            tab.visit("/annotate", "#report")
            tab.mark("monitoring", "Prevention")
            tab.wait_for("#saved", "Draft saved")

        tab.press(Keys.ENTER)
        tab.wait_for("dialog[open]", "Another tab")
        tab.click("Cancel", "dialog[open]")
        tab.mark("monitoring", "Workaround")
        tab.wait_for("dialog[open]", "Another tab")
        tab.click("This tab's")
        tab.wait_for("#saved", "Draft saved")
        assert tab.text("#report .workaround") == OTHER
        tab.click("Undo")
        tab.leave_by(Keys.ENTER)
    fields = "SELECT impact, root_cause, prevention, workaround FROM labels"
    assert sql(fields) == [(SUMMARY, CAUSE, OTHER, None)]

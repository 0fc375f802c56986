"""The pages in real Chromium, by keyboard and mouse."""

import pytest
from selenium.webdriver import Keys

from tests.support.annotating import OTHER, SUMMARY, add_report, publish, serving
from tests.support.browser import accessibility_faults, console_errors, wait_for
from tests.support.tab import Tab

SYMPTOM = "🔥 Café 👩‍👩‍👧 pages in São Paulo showed </script><b>errors</b> for 𝟗𝟎 minutes."
CAUSE = "The cause was a nai\u0308ve 🧵 résumé parser."
FIX = "We rolled it back ✅."


@pytest.fixture
def awkward_report(store):
    mistaken = {"summary": SYMPTOM, "root_cause": FIX}
    add_report(store, "emoji", text=f"{SYMPTOM} {CAUSE} {FIX}", marked=mistaken)
    publish(store)


def test_two_annotators_go_by_keyboard_through_a_disagreement_to_a_new_reference(
    evaluated, open_lab, browser, cloudir, store, sql
):
    incident_id = "qf01"
    others = sql(f"SELECT subject FROM internal.open_cases WHERE event_id <> '{incident_id}'")
    with store.transaction() as session:
        for name in "annotator-a", "annotator-b":
            skip = {"job": "annotate", "annotator": name}
            session.append("skips", (skip | {"subject": subject} for (subject,) in others))
    of_item = f"WHERE incident_id = '{incident_id}' AND task = 'root_cause'"
    item = f"SELECT tier, reference FROM items {of_item}"
    scores = f"SELECT model, top1 FROM scores {of_item} AND metric = 'match' ORDER BY model"
    board = "SELECT sum(top1) FROM leaderboard WHERE task = 'root_cause' AND metric = 'match'"
    before = [sql(query) for query in (item, scores, board)]

    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store)
        tab.sign_in("annotator-a")
        suggested = tab.text("#report .root_cause")
        previewed = tab.text("#preview .reference.root_cause")
        tab.leave_by(Keys.ENTER)

        tab.sign_in("annotator-b")
        tab.visit("/annotate", "#report")
        assert sql(item) == [("single", previewed)]
        assert tab.text("#report .root_cause") == suggested
        wait_for(browser, lambda: tab.press("n") or tab.text(".selected.root_cause"))
        tab.press(Keys.LEFT)
        tab.press(Keys.LEFT * 3, shift=True)
        tab.press("0")
        shorter = tab.text("#report .root_cause")
        assert shorter == suggested.rsplit(" ", 4)[0]
        tab.leave_by(Keys.ENTER)

        tab.visit("/adjudicate", "#dispute button")
        assert tab.text("#dispute tbody th") == "Root cause"
        tab.press(Keys.ENTER)
        tab.wait_for("#toast", "Still to settle: Root cause")
        tab.press("b", Keys.ENTER)
        tab.wait_for("dialog[open]", "only if annotator-a submits the same")
        assert accessibility_faults(browser) == []
        tab.leave_by(Keys.ENTER)
        tab.wait_for("h1", "Nothing to adjudicate")

        tab.sign_in("annotator-a")
        tab.visit("/adjudicate", "#dispute button")
        assert (tab.text("#report .root_cause"), sql(item)[0][0]) == (shorter, "single")
        assert accessibility_faults(browser) == []
        tab.press(Keys.ENTER)
        tab.leave_by(Keys.ENTER)
        assert console_errors(browser) == []

    assert sql(f"SELECT author, root_cause FROM labels WHERE incident_id = '{incident_id}'") == [
        ("annotator-b + annotator-a", shorter)
    ]
    [(tier, reference)] = sql(item)
    assert (tier, reference != previewed) == ("consensus", True)
    assert cloudir("evaluate").code == 0
    assert len(sql(scores)) == len(before[1])
    assert sql(scores) != before[1]
    assert sql(board) != before[2]


def test_spans_are_right_on_emoji_and_accents_and_a_reload_loses_nothing(
    awkward_report, open_lab, browser, store, sql
):
    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store)
        tab.sign_in("annotator-a")
        assert tab.text("#report .summary") == SYMPTOM
        tab.press(Keys.DOWN, "3", "j", "5", "u", "4")
        tab.drag("Paulo", "errors")
        tab.press("8")
        tab.drag("nai", "sum")
        tab.press("6", shift=True)
        tab.press("t", "2026-02-30 08:00", Keys.ENTER)
        tab.wait_for("dialog[open] .mistake", "is not a time")
        tab.press(Keys.ESCAPE, "t", "0001-01-01 08:00", Keys.ENTER)
        tab.wait_for("dialog[open] .mistake", "has an impossible year")
        tab.press(Keys.ESCAPE, "t", "2026-03-02 00:15 -08:00", Keys.ENTER)
        tab.press("x", "A drill", Keys.ENTER)
        browser.refresh()
        tab.wait_for("#preview", "A drill")
        tab.press("u")
        tab.wait_for("#preview", "résumé parser")
        tab.press("?")
        tab.wait_for("dialog[open]", "What to mark")
        tab.leave_by(Keys.ESCAPE, Keys.ENTER)
        assert console_errors(browser) == []

    [(report, started_at)] = sql("SELECT report, strftime(started_at, '%H:%M') FROM incidents")
    [(spans,)] = sql("SELECT spans FROM internal.labels WHERE tier = 'single'")
    assert started_at == "08:15"
    assert [(span["field"], report[span["start"] : span["end"]]) for span in spans] == [
        ("summary", SYMPTOM),
        ("leak", "Paulo showed </script><b>errors</b>"),
        ("root_cause", CAUSE),
        ("diagnosis", "nai\u0308ve 🧵 résumé"),
        ("mitigation", FIX),
    ]
    assert sql("SELECT count(*), count(*) FILTER (input LIKE '%Paulo%') FROM items") == [(2, 0)]


def test_a_verdict_takes_one_key_and_can_be_taken_back_or_changed(
    evaluated, open_lab, browser, store, sql
):
    with serving(open_lab(review_models='["constant"]', undo_seconds=30).app) as address:
        tab = Tab(browser, address, store)
        tab.sign_in("annotator-a")
        tab.visit("/review", ".answer")
        question = tab.text(".card")
        assert accessibility_faults(browser) == []
        tab.leave_by("1")
        assert "Saved as “Correct: precise”" in tab.text("#toast")
        assert tab.text(".card") != question
        tab.leave_by("u")
        assert tab.text(".card") == question
        tab.leave_by("r", "Says 1 thing", Keys.ENTER, "5")
        tab.leave_by_click("Your work")
        assert "Wrong: faulty reasoning" in tab.text(".submissions")
        tab.leave_by_click("Change")
        assert tab.text(".card") == question
        tab.leave_by_click("restates symptoms")
        assert console_errors(browser) == []
    assert sql("SELECT verdict, reason FROM verdicts") == [("restates_symptoms", "Says 1 thing")]


def test_a_label_is_made_and_later_corrected_with_the_mouse_alone(lab, browser, sql):
    with serving(lab.app) as address:
        tab = Tab(browser, address, lab.store).sign_in("annotator-a")
        assert tab.text("#submit") == "Accept"
        tab.drag("expired", "certificate")
        tab.click("Root cause")
        assert "an expired certificate on" in tab.text("#report .root_cause")
        tab.drag("gateway", "monitoring")
        tab.click("Root cause")
        assert tab.text("#report .root_cause").endswith("the storage gateway. A monitoring")
        assert tab.text("#submit") == "Submit"

        for opener in "Exclude", "Start, UTC", "Guidelines":
            tab.click(opener)
            assert accessibility_faults(browser) == []
            tab.click("Esc", "dialog[open]")
        tab.click("Clear all")
        tab.click("Submit")
        tab.wait_for("dialog[open]", "Nothing is marked")
        tab.click("Cancel", "dialog[open]")
        tab.click("Undo")
        tab.click("Undo")

        tab.drag("For 40", "uploads", beyond=(1200, 700))
        tab.click("Keep other fields")
        tab.click("Impact")
        assert "about 12% of uploads" in tab.text("#report .impact.summary")
        assert "restarted the gateway" not in tab.text("#report .impact")
        tab.click("Start, UTC")
        tab.click("− hour")
        tab.click("Set")
        assert accessibility_faults(browser) == []
        tab.leave_by_click("Submit")

        tab.leave_by_click("Your work")
        assert "Uploads fail" in tab.text(".submissions")
        assert accessibility_faults(browser) == []
        tab.leave_by_click("Change")
        assert "You are correcting" in tab.text(".warning")
        tab.drag("monitoring", "monitoring")
        tab.click("Prevention")
        tab.leave_by_click("Submit")
        for page in "/annotate", "/agreement", "/contested":
            tab.visit(page, "h1")
            assert accessibility_faults(browser) == []
        assert console_errors(browser) == []
    assert sql("SELECT summary, prevention FROM labels") == [(SUMMARY, OTHER)]
    assert sql("SELECT strftime(started_at, '%H:%M') FROM incidents") == [("08:00",)]

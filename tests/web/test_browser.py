"""The pages in real Chromium, by keyboard and mouse."""

import pytest
from selenium.webdriver import ActionChains, Keys

from cloudir.annotation import annotators
from tests.support.annotating import add_report, publish, serving
from tests.support.browser import console_errors, wait_for

SYMPTOM = "🔥 Café 👩‍👩‍👧 pages in São Paulo showed </script><b>errors</b> for 𝟗𝟎 minutes."
CAUSE = "The cause was a nai\u0308ve 🧵 résumé parser."
FIX = "We rolled it back ✅."

MIDDLES = """
const [first, last] = [arguments[0], arguments[1]].map((wanted) => {
  const walker = document.createTreeWalker(document.getElementById("report"), NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(wanted));
  const range = new Range();
  const at = walker.currentNode.data.indexOf(wanted);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + wanted.length);
  const box = range.getBoundingClientRect();
  return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
});
return [first, last];
"""


class Tab:
    def __init__(self, browser, address, store):
        self.browser, self.address, self.store = browser, address, store

    def sign_in(self, name):
        self.browser.get(f"{self.address}/sign-in#{annotators.add(self.store, name)}")
        self.wait_for(".who", name)

    def visit(self, page, expected):
        """Look again until the app's thread has filed what leads to this."""
        wait_for(self.browser, lambda: self.browser.get(self.address + page) or self.text(expected))

    def text(self, selector):
        script = """
            if (document.readyState !== "complete") return "";
            return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent).join("");
        """
        return self.browser.execute_script(script, selector)

    def wait_for(self, selector, words):
        wait_for(self.browser, lambda: words in self.text(selector))

    def press(self, *keys, shift=False):
        chain = ActionChains(self.browser, duration=0)
        if shift:
            chain.key_down(Keys.SHIFT).send_keys(*keys).key_up(Keys.SHIFT).perform()
        else:
            chain.send_keys(*keys).perform()

    def leave_by(self, *keys):
        script = "return document.readyState === 'complete' && performance.timeOrigin"
        page = self.browser.execute_script(script)
        self.press(*keys)
        wait_for(self.browser, lambda: self.browser.execute_script(script) not in (False, page))

    def drag(self, first, last):
        start, end = self.browser.execute_script(MIDDLES, first, last)
        chain = ActionChains(self.browser, duration=0)
        mouse = chain.w3c_actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        chain.perform()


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
    scores = f"SELECT model, top1 FROM scores {of_item} AND metric = 'rouge_l' ORDER BY model"
    board = "SELECT sum(top1) FROM leaderboard WHERE task = 'root_cause' AND metric = 'rouge_l'"
    before = [sql(query) for query in (item, scores, board)]

    with serving(open_lab().app) as address:
        tab = Tab(browser, address, store)
        tab.sign_in("annotator-a")
        suggested = tab.text("#report .root_cause")
        tab.leave_by(Keys.ENTER)

        tab.sign_in("annotator-b")
        tab.visit("/annotate", "#report")
        assert sql(item) == [("single", before[0][0][1])]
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
        tab.wait_for("dialog[open]", "together")
        tab.leave_by(Keys.ENTER)
        tab.wait_for("h1", "Nothing to adjudicate")
        assert console_errors(browser) == []

    assert sql(f"SELECT author, root_cause FROM labels WHERE incident_id = '{incident_id}'") == [
        ("annotator-a + annotator-b", shorter)
    ]
    [(tier, reference)] = sql(item)
    assert (tier, reference != before[0][0][1]) == ("consensus", True)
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


def test_a_verdict_takes_one_key_and_can_be_taken_back(evaluated, open_lab, browser, store, sql):
    with serving(open_lab(review_models='["constant"]', undo_seconds=30).app) as address:
        tab = Tab(browser, address, store)
        tab.sign_in("annotator-a")
        tab.visit("/review", ".answer")
        question = tab.text(".card")
        tab.leave_by("1")
        assert tab.text(".card") != question
        tab.leave_by("u")
        assert tab.text(".card") == question
        tab.leave_by("r", "Says 1 thing", Keys.ENTER, "6")
        assert console_errors(browser) == []
    assert sql("SELECT verdict, reason FROM verdicts") == [("restates_symptoms", "Says 1 thing")]

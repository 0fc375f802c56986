"""The site in Chromium, opened from its folder."""

import re
from urllib.parse import urlencode

from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from cloudir.publishing.site.pages import incident_path
from cloudir.publishing.site.wording import STAGES
from cloudir.store.snapshot import reading
from tests.support.browser import accessibility_faults, console_errors, emulate, wait_for
from tests.support.publishing import ANSWER, HOSTILE, SECRET

BOARD = ".board:not([hidden])"
ODD_TITLE = f"Uploads {HOSTILE} refused"


def texts(browser, selector):
    script = """
        if (document.readyState !== "complete") return [];
        return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent.trim());
    """
    return browser.execute_script(script, selector)


def expect(browser, selector, wanted):
    wait_for(browser, lambda: texts(browser, selector) == wanted)


def click(browser, selector):
    browser.find_element(By.CSS_SELECTOR, selector).click()


def test_the_address_holds_the_whole_view_and_back_returns_to_it(browser, site):
    def models():
        return [text.split()[0] for text in texts(browser, f"{BOARD} tbody th")]

    browser.get((site / "index.html").as_uri())
    assert len(texts(browser, BOARD)) == 2
    click(browser, "[value=mitigation]")
    ranked = models()
    names = ["constant", "copy-input", "nearest-incident", "stand-in"]
    heading = browser.find_element(By.CSS_SELECTOR, f"{BOARD} [data-sort=model] button")
    heading.send_keys(Keys.ENTER)
    assert models() == names != ranked
    heading.click()
    shared = browser.current_url
    for expected in names, ranked:
        browser.back()
        wait_for(browser, lambda expected=expected: models() == expected)

    browser.get("about:blank")
    browser.get(shared)
    assert models() == names[::-1]
    click(browser, "summary")
    click(browser, "[data-source=nimbrel]")
    expect(browser, "summary", ["Vendor: Nimbrel Cloud", "Score: Match"])
    assert models() == names[::-1]
    click(browser, f"{BOARD} [data-sort=words] button")
    words = [int(text) for text in texts(browser, f"{BOARD} td:nth-last-child(2)")]
    assert words == sorted(words, reverse=True) != sorted(words)
    assert console_errors(browser) == []


def test_an_address_of_the_first_release_shows_the_same_board(browser, site):
    choices = "task=mitigation&mode=icl&source=nimbrel&metric=bleu4"
    browser.get(f"{(site / 'index.html').as_uri()}#{choices}")
    expect(browser, "summary", ["Vendor: Nimbrel Cloud", "Score: BLEU-4"])
    [heading] = texts(browser, f"{BOARD} h3")
    assert heading.startswith("Mitigation Asked after seeing")
    assert len(texts(browser, ".leader:not([hidden])")) == 1


def test_the_first_pages_cards_follow_the_choice_of_mode(browser, site):
    browser.get((site / "index.html").as_uri())
    for mode in "icl", "zero-shot":
        click(browser, f"[value={mode}]")
        cards = texts(browser, ".leader:not([hidden]) .top p + p strong")
        rows = texts(browser, f"{BOARD} .main")
        assert set(cards) <= {row.split()[0] for row in rows}
        assert len(texts(browser, f".leader[data-mode={mode}]:not([hidden])")) == 2


def test_search_shows_the_words_that_it_found(browser, site):
    def search(query, source="", page=1):
        view = urlencode({"q": query, "source": source, "page": page})
        browser.get(f"{(site / 'incidents.html').as_uri()}#{view}")
        wait_for(browser, lambda: "incident" in "".join(texts(browser, "#count")))
        return texts(browser, "#incidents li > :first-child"), texts(browser, "mark")

    assert search("SIGNED prox") == ([ODD_TITLE], ["proxy", "signed"])
    assert search("“every signed request”") == ([ODD_TITLE], ["every signed request"])
    assert search('"signed every"') == search("signed proxy", "orvane") == ([], [])
    assert search("../odd?id") == ([ODD_TITLE], ["odd?id"])
    merged = search("qf11")[0]
    assert len(merged) == 1
    assert search("http://pages.quillforge.example/incidents/qp11?u=x7")[0] == merged
    titles, marks = search("February 2026")
    assert ODD_TITLE in titles
    assert marks == ["February 2026"] * len(titles)
    for month in "2026-02", "Feb 2026", "feb. 2026", "02/2026", "2026/2", "Feb-2026":
        assert search(month) == (titles, marks), month
    for day in "3 Feb 2026", "February 3rd, 2026", "2026-02-03":
        assert search(f"uploads {day}")[0] == [ODD_TITLE], day
    assert search("https://pages.quillforge.example/incidents/qp11#update-2")[0] == merged

    for query in "", "example", "example/incidents":
        last = search(query, page=99)[0]
        total, end = re.search(r"(\d+) incidents.* to (\d+)", texts(browser, "#count")[0]).groups()
        assert (total, bool(last)) == (end, True), query

    with reading(site.parent) as session:
        query = (
            "SELECT incident_id, title, stage FROM incidents WHERE source <> ? AND stage NOT IN ?"
        )
        others = session.connection.execute(query, [SECRET, ["included", "duplicate"]]).fetchall()
    assert others
    for incident_id, title, stage in others:
        assert search(incident_id)[0] == [title]
        assert texts(browser, "#incidents p") == [f"No item. {STAGES[stage]}."]
    assert console_errors(browser) == []


def test_back_keeps_the_place_in_the_list_and_a_script_shows_as_text(browser, site):
    browser.get((site / "incidents.html").as_uri())
    wait_for(browser, lambda: texts(browser, "#incidents a"))
    click(browser, "#older")
    wait_for(browser, lambda: "These are 21 to" in texts(browser, "#count")[0])
    titles, last = texts(browser, "#incidents a"), "#incidents li:last-child a"
    place = browser.execute_script("scrollTo(0, document.body.scrollHeight); return scrollY")
    assert place > 0
    click(browser, last)
    expect(browser, "h1", titles[-1:])
    browser.back()
    expect(browser, "#incidents a", titles)
    assert browser.execute_script("return scrollY") == place

    Select(browser.find_element(By.NAME, "source")).select_by_value("quillforge")
    browser.find_element(By.NAME, "q").send_keys("signed proxy")
    expect(browser, "#incidents a", [ODD_TITLE])
    wait_for(browser, lambda: "signed+proxy" in browser.current_url)
    expect(browser, "mark", ["proxy", "signed"])
    click(browser, last)
    expect(browser, "h1", [ODD_TITLE])
    assert browser.title.endswith("CloudIR Live")
    assert HOSTILE in texts(browser, ".reference")[0]
    assert ANSWER in texts(browser, ".answer")
    assert console_errors(browser) == []


def test_a_phone_shows_the_answers_at_once_and_marks_baselines_and_ties(browser, site):
    emulate(browser, (390, 700))
    browser.get((site / "index.html").as_uri())
    box = "return document.querySelector(arguments[0]).getBoundingClientRect()"
    assert browser.execute_script(box, ".meanings")["bottom"] < 700
    for selector in f"{BOARD} .baseline .tag", f"{BOARD} .rank small", f"{BOARD} .main":
        assert 0 < browser.execute_script(box, selector)["right"] < 390
    emulate(browser, (360, 640))
    browser.execute_script(
        "for (const name of document.querySelectorAll('.top p:first-child strong'))"
        "  name.textContent = 'a-very-long-name-of-a-model-'.repeat(4)"
    )
    assert browser.execute_script(box, ".meaning")["bottom"] < 640
    click(browser, "header button")
    click(browser, "nav [href='method.html']")
    expect(browser, "h1", ["Method and limits"])


def test_every_kind_of_page_fits_a_phone_and_is_accessible(browser, site):
    others = "boards/orvane/bleu4.html", "data-docs/index.html", "forecasts/seals.html"
    odd = incident_path("quillforge", "../odd?id")
    for path in [*site.glob("*.html"), *(site / name for name in (*others, odd))]:
        emulate(browser, (360, 740))
        browser.get(path.as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360, path
        assert accessibility_faults(browser) == [], path
        assert console_errors(browser) == []

"""The site in Chromium, opened from its folder."""

from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from cloudir.publishing.site.pages import incident_path
from tests.support.browser import console_errors, emulate, wait_for
from tests.support.publishing import ANSWER, HOSTILE

SHOWN = ".panel:not([hidden])"


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())"
    return browser.execute_script(script, selector)


def choose(browser, **choices):
    for name, value in choices.items():
        Select(browser.find_element(By.NAME, name)).select_by_value(value)


def test_filters_choose_a_board_and_stay_in_the_address(browser, site):
    browser.get((site / "index.html").as_uri())
    assert len(texts(browser, f"{SHOWN} h2")) == 4
    choose(browser, task="mitigation", mode="zero-shot", source="nimbrel", metric="bleu4")
    browser.refresh()
    assert texts(browser, f"{SHOWN} h2") == ["Mitigation, zero-shot, on nimbrel"]
    assert "BLEU-4 Top1" in texts(browser, f"{SHOWN} thead th")
    assert not browser.find_element(By.ID, "nothing").is_displayed()
    choose(browser, mode="icl")
    assert texts(browser, f"{SHOWN} h2") == ["Mitigation, with examples, on nimbrel"]
    assert console_errors(browser) == []


def test_a_heading_sorts_its_table_both_ways(browser, site):
    browser.get(f"{(site / 'index.html').as_uri()}#task=root_cause&mode=zero-shot")
    buttons = {b.text: b for b in browser.find_elements(By.CSS_SELECTOR, f"{SHOWN} thead button")}

    def after_click(heading, cells):
        buttons[heading].click()
        return [text.split()[0] for text in texts(browser, f"{SHOWN} tbody {cells}")]

    models = ["constant", "copy-input", "nearest-incident", "stand-in"]
    assert after_click("Model", "th") == models
    assert after_click("Model", "th") == models[::-1]
    words = [int(text) for text in after_click("Words", "td:nth-last-child(2)")]
    assert words == sorted(words, reverse=True) != sorted(words)
    assert after_click("Margin", "th")[0] == after_click("Margin", "th")[0] == "stand-in"
    assert after_click("Rank", "td:first-child") == ["1", "2", "3", "4"]


def test_search_finds_a_word_of_a_reference_and_a_script_shows_as_text(browser, site):
    browser.get((site / "incidents.html").as_uri())
    everything = texts(browser, "#incidents li")
    choose(browser, source="orvane")
    assert 0 < len(texts(browser, "#incidents li")) < len(everything)
    assert all(text.endswith("orvane") for text in texts(browser, "#incidents li"))
    browser.find_element(By.NAME, "q").send_keys("SIGNED proxy")
    assert texts(browser, "#incidents li") == []
    choose(browser, source="")
    assert texts(browser, "#incidents a") == [f"Uploads {HOSTILE} refused"]
    browser.find_element(By.CSS_SELECTOR, "#incidents a").click()
    wait_for(browser, lambda: texts(browser, "h1") == [f"Uploads {HOSTILE} refused"])
    assert browser.title.endswith("CloudIR Live")
    assert HOSTILE in texts(browser, ".reference")[0]
    assert ANSWER in texts(browser, ".answer")
    link = browser.find_element(By.LINK_TEXT, "The vendor's report").get_attribute("href")
    assert link.startswith("https://status.example/")
    assert console_errors(browser) == []


def test_every_page_fits_a_phone(browser, site):
    emulate(browser, (360, 740))
    for path in [*site.glob("*.html"), site / incident_path("quillforge", "../odd?id")]:
        browser.get(path.as_uri())
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 360, path
        assert console_errors(browser) == []

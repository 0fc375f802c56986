"""`cloudir report`: what its first screen says, and who may read the file."""

import json
from statistics import fmean

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from cloudir.dataset.items import bring_up_to_date
from cloudir.publishing.changes import latest_moves
from cloudir.publishing.site import writer
from cloudir.publishing.site.pages import incident_path
from cloudir.records import Finding
from cloudir.store.appends import append_labels
from tests.support.accounts import add_reports, typed
from tests.support.answers import add_answers
from tests.support.browser import accessibility_faults, console_errors, emulate
from tests.support.publishing import HOSTILE, parsed, texts_in

CAUSES = ["A certificate expired", "A configuration change was wrong", "A disk filled up"]


def add_incidents(store, source, count, private):
    names = [f"n{number}" for number in range(count)]
    reports = {name: f"Outage {name} {HOSTILE}\nThings broke." for name in names}
    add_reports(store, reports, source, private, is_final=True)
    labels = [
        typed(
            source,
            name,
            symptoms=f"Uploads were refused for {number} customers in the east for about an hour.",
            root_cause=f"{CAUSES[number % 3]} on {source} gateway {name}.",
            mitigation=f"We replaced proxy {name} with a spare one.",
            findings=tuple(
                Finding(topic, "It looked odd.") for topic in ("logs", "metrics", "changes")
            ),
        )
        for number, name in enumerate(names)
    ]
    with store.transaction() as session:
        append_labels(session, labels)
    bring_up_to_date(store)


def right_on(numbers, asked=range(100)):
    def answer(item):
        number = int(item.incident_id[1:])
        return [item.reference if number in numbers else "<b>Xyzzy"] * (number in asked)

    return answer


@pytest.fixture
def ours(store):
    """A private source of 30 incidents, on which `good` is right 24 times and a baseline 3."""
    add_incidents(store, "ours", 30, private=True)
    add_answers("stock", right_on(range(3)), is_baseline=True)
    add_answers("good", right_on(range(24)), dollars=0.01)


@pytest.fixture
def report(cloudir, tmp_path):
    def write(*options):
        result = cloudir("report", tmp_path / "report.html", *options)
        assert result.code == 0, result.err
        return parsed(tmp_path / "report.html")

    return write


def verdict(page):
    return " ".join(texts_in(page, "h1, .verdict li"))


def test_the_first_screen_says_which_to_choose_and_how_sure_that_is(ours, report, cloudir):
    assert "good scores 80.0 of 100 There is no other model" in verdict(report())

    add_answers("weak", right_on(range(9)), dollars=0.001)
    clear = verdict(report())
    assert clear.startswith("Choose good good gives the better answers. But weak is cheaper")
    assert "50.0 points ahead of weak, on a scale of 100. It did better on 15 " in clear
    assert "less than once in 100" in clear

    add_answers("close", right_on(range(3, 25)), dollars=0.001)
    page = report()
    assert page.h1.text == "No clear winner yet: good is ahead, but that could be chance"
    assert "better on 3 of the incidents, worse on 1, and the same on 26" in verdict(page)
    assert texts_in(page, "#advice, #more") == [
        "If you must choose today, good is the better bet. But close is cheaper: $2.00 for 1,000 "
        "incidents, against $20.00.",
        "If the gap is real, a test on about 210 more incidents would probably show it.",
    ]
    assert report("--model", "weak", "--model", "close").h1.text == "Choose close"

    add_answers("twin", right_on(range(24)))
    assert report().h1.text == "No winner: good and twin are level"
    add_answers("oracle", right_on(range(30)), is_baseline=True)
    assert report().h1.text.startswith("Choose none yet")


def test_a_lead_on_five_incidents_is_never_called_sure(store, report):
    add_incidents(store, "ours", 5, private=True)
    add_answers("good", right_on(range(5)))
    add_answers("mute", right_on(()))
    page = report()
    assert page.h1.text.startswith("No clear winner")
    assert "about 1 more incident would" in verdict(page)


def test_the_parts_agree_with_the_leaderboard_and_hold_every_answer(ours, report, cloudir):
    add_answers("weak", right_on(range(0, 30, 3)))
    add_answers("weak", right_on(range(30)), mode="icl")
    page = report()
    rows = json.loads(cloudir("leaderboard", "--mode", "zero-shot", "--format", "json").out)
    scores = [f"{row['top1']:.1f}" for row in rows if not row["is_baseline"]]
    assert texts_in(page, "#by-task td:nth-child(n+3)") == scores
    kinds = [texts_in(row, "td") for row in page.select("#by-failure tbody tr")]
    assert len(kinds) > 1
    assert fmean([float(row[2]) for row in kinds], [int(row[0]) for row in kinds]) == pytest.approx(
        100 / 3, abs=0.1
    )
    assert texts_in(page, "#by-mode tbody tr:last-child td")[1] == "–"
    assert texts_in(page, "#by-mode tbody tr:last-child td")[2].startswith("100.0 +")
    assert (len(page.select("details")), len(page.select(".answer"))) == (30, 120)
    assert texts_in(page.details, ".answer")[:2] == [
        page.select_one(".reference p + p").text,
        "<b>Xyzzy",
    ]


def test_models_that_answered_a_sample_are_compared_on_it(ours, report):
    add_answers("sampled", right_on((), asked=range(10)))
    page = report()
    assert "10 past incidents" in page.select_one(".lede").text
    assert "100.0 points ahead of sampled" in verdict(page)
    add_answers("weak", right_on(range(9)))
    assert "too few answers on these incidents: sampled." in report().select_one(".verdict").text


@pytest.mark.parametrize("mode", ["evidence", "agent"])
def test_a_model_of_another_mode_is_named_and_can_be_compared_there(store, report, mode):
    add_incidents(store, "ours", 30, private=True)
    add_answers("plain", right_on(()))
    add_answers("keen", right_on(range(30)), mode=mode)
    page = report()
    assert "shown under By mode: keen." in page.select_one(".verdict").text
    assert texts_in(page, "#by-mode tbody tr:last-child td")[1:] == ["–", "100.0"]
    add_answers("lazy", right_on(()), mode=mode)
    assert "keen is 100.0 points ahead of lazy" in verdict(report())


def test_private_text_is_announced_and_its_owners_alone(ours, store, report, cloudir, tmp_path):
    path = tmp_path / "report.html"
    path.touch(mode=0o644)
    assert report().select("#private")
    assert path.stat().st_mode & 0o777 == 0o600
    assert cloudir("report", store.home / "site" / "ours.html").code == 2

    add_incidents(store, "open", 3, private=False)
    add_answers("good", right_on(range(24)))
    assert "add --source ours" in cloudir("report", path).err
    assert "ours gateway" not in path.read_text()
    assert not parsed(path).select("#private")
    both = report("--source", "ours", "--source", "open")
    assert (len(both.select(".verdict")), len(both.select("#private"))) == (2, 1)


def test_bad_input_writes_nothing(ours, cloudir, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("mine")
    path = tmp_path / "report.html"
    for arguments, words in [
        ([sheet], "would be lost"),
        ([tmp_path], "is a folder"),
        ([path, "--model", "god"], "good"),
        ([path, "--mode", "icl"], "No model has scores"),
        ([path, "--metric", "judge"], "cloudir judge"),
    ]:
        result = cloudir("report", *arguments)
        assert (result.code, words in result.err) == (2, True), result.err
    assert (sheet.read_text(), path.exists()) == ("mine", False)


def test_a_home_with_no_items_reports_on_the_built_in_release(home, report, store):
    store.publish()
    add_answers("echo", lambda item: [item.input] * item.item_id.startswith("00"), release="core-1")
    page = report()
    assert "from the release core-1" in page.text
    assert not page.select("#private")


def test_imported_answers_are_marked_on_the_report_and_the_site(store, report, cloudir, home):
    add_incidents(store, "open", 3, private=False)
    add_answers("honest", right_on(()))
    add_answers("copier", right_on(range(3)), setup="imported")
    said = verdict(report())
    assert said.startswith("Check before you choose: many answers of copier look copied")
    assert "were imported, so nothing shows how they were made. 6 of them" in said
    writer.write(home)
    incident = incident_path("open", "n0")
    for path, place in [
        ("index.html", ".leader"),
        ("index.html", ".board"),
        ("index.html", "#example"),
        (incident, ".answers"),
        ("trends.html", ".legend"),
    ]:
        assert "imported" in parsed(home / "site" / path).select_one(place).text, place
    assert {move["model"]: move["marks"] for move in latest_moves(store)} == {
        "copier": "imported",
        "honest": None,
    }


def test_in_a_browser_it_stands_alone_sorts_and_fits_a_phone(ours, report, browser, tmp_path):
    def first_scores():
        return browser.find_element(By.CSS_SELECTOR, "details").get_attribute("data-scores")

    add_answers("weak", right_on([0, 1, 29]), dollars=0.001)
    assert not report().select("[src], link")
    emulate(browser, (390, 844))
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.title.endswith("CloudIR Live")
    bottom = "return document.querySelector('.verdict .card').getBoundingClientRect().bottom"
    assert browser.execute_script(bottom) < 640
    assert first_scores() == "100.0 0.0"
    Select(browser.find_element(By.TAG_NAME, "select")).select_by_index(2)
    assert first_scores() == "0.0 100.0"
    browser.find_element(By.CSS_SELECTOR, ".incidents button").click()
    assert len(browser.find_elements(By.CSS_SELECTOR, "details[open]")) == 30
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    assert console_errors(browser) == []
    assert accessibility_faults(browser) == []

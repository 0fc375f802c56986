"""Azure's history in real Chromium."""

import json
from dataclasses import replace

import pytest

from tests.support.browser import installed_chromium

# Like the real page, it shows only recent reviews until asked for all, and turns pages by script.
HISTORY = """<!DOCTYPE html><meta charset="utf-8">
<select id="wa-dropdown-date" onchange="turn(1)"><option>recent<option value="all">All</select>
<main><input class="wa-historyResult-count" value="0"></main><nav class="wa-pagination"></nav>
<script>
const pages = PAGES;
const turn = (n) => setTimeout(() => {
  const next = n < pages.length ? `<a data-page="${n + 1}" onclick="turn(${n + 1})">Next</a>` : "";
  document.querySelector("main").innerHTML = pages[n - 1];
  document.querySelector("nav").innerHTML = `<a data-page="${n}" aria-current="true"></a>${next}`;
}, 30);
</script>"""
REPORTS = "SELECT count(*), max(revision) FROM incidents"


@pytest.fixture
def scripted(faulty):
    installed_chromium()
    [review, *_] = [report for report in faulty.reports if "orvane" in report.host]
    faulty.reports = [report for report in faulty.reports if report.host != review.host]
    faulty.reports += [replace(review, id=f"OR-{number}") for number in range(23)]
    pages = [faulty.page(f"/status.orvane.example/statushistoryapi/?page={n}") for n in (1, 2, 3)]
    page = HISTORY.replace("PAGES", json.dumps(pages))
    faulty.lay("status/history/", 200, page, {"Content-Type": "text/html"})
    return faulty


@pytest.mark.slow
def test_the_browser_takes_over_and_finds_what_the_route_did(scripted, fetch, stored):
    scripted.lay("statushistoryapi", 404, times=3)
    assert fetch("orvane") == []
    assert stored(REPORTS) == [(23, 1)]
    [visit] = scripted.asked("status/history/")
    assert visit.headers["User-Agent"].startswith("cloudir-live/")
    assert fetch("orvane") == []
    assert (scripted.asked("status/history/"), stored(REPORTS)) == ([], [(23, 1)])


@pytest.mark.slow
def test_a_setting_forces_the_browser_and_without_one_only_that_source_fails(
    scripted, fetch, home, configure, stored
):
    path = home / "cloudir.toml"
    path.write_text(path.read_text().replace("orvane]", "orvane]\nbrowser = true"))
    configure('[crawl]\nchromium = "not-installed"')
    [problem] = fetch("orvane", "nimbrel")
    assert "apt install chromium chromium-driver" in problem.message
    assert scripted.asked("statushistoryapi") == []
    assert stored("SELECT source, state FROM source_health ORDER BY 1") == [
        ("nimbrel", "ok"),
        ("orvane", "failing"),
    ]

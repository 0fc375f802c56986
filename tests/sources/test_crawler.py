"""What one crawl after another reads, and what each kind of trouble costs."""

import json
import time
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from cloudir.settings import load_settings
from cloudir.sources import crawler, fetcher, page_queue, storage
from cloudir.sources.kinds import google
from cloudir.sources.storage import reparse

ALL = ("quillforge", "nimbrel", "orvane")
COUNT = "SELECT count(*) FROM incidents"
REVISED = "SELECT incident_id FROM incidents WHERE revision > 1"


def edit(sites, incident_id, **changes):
    sites.reports = [replace(r, **changes) if r.id == incident_id else r for r in sites.reports]


def test_a_quiet_night_asks_only_conditionally_and_a_deleted_report_stays(fetch, faulty, stored):
    assert fetch(*ALL) == []
    everything, first = len(faulty.reports), len(faulty.log)
    assert stored(COUNT) == [(everything,)]
    assert fetch(*ALL) == []
    assert {each.status for each in faulty.log if "robots" not in each.path} == {304}
    assert len(faulty.log) < first / 2
    faulty.reports = [report for report in faulty.reports if report.id != "qf18"]
    assert fetch("quillforge") == []
    assert [each.status for each in faulty.asked("qf18")] == [404, 404]
    assert (stored(COUNT), stored(REVISED)) == ([(everything,)], [])


def test_a_postmortem_that_the_listing_hides_is_found_after_any_break(fetch, faulty, stored):
    faulty.today = datetime(2025, 9, 24, tzinfo=UTC)
    fetch("quillforge")
    edit(faulty, "qf05", postmortem=True)
    faulty.today += timedelta(days=400)
    fetch("quillforge")
    assert stored(REVISED) == [("qf05",)]


def test_the_sweep_finds_an_edit_to_a_settled_report(fetch, faulty, stored, monkeypatch):
    monkeypatch.setattr(page_queue, "CRAWLS_PER_SWEEP", 3)
    fetch("quillforge")
    edit(faulty, "qf01", cause="It was something else.")
    edit(faulty, "qf04", cause="So was this.")
    for _ in range(3):
        fetch("quillforge")
        assert len(faulty.asked("status.quillforge.example/incidents")) < 12
    assert sorted(stored(REVISED)) == [("qf01",), ("qf04",)]


def test_since_leaves_older_history_for_a_later_crawl(fetch, faulty, stored):
    since = date(2026, 2, 1)
    fetch(*ALL, since=since)
    assert stored(COUNT) == [(sum(report.end.date() >= since for report in faulty.reports),)]
    fetch(*ALL)
    assert stored(COUNT) == [(len(faulty.reports),)]


def test_a_bad_page_costs_only_itself_and_is_tried_again(fetch, faulty, stored):
    faulty.lay("nb01", 200, "<p>Oops</p>", times=4)
    faulty.lay("nb02", 404, times=1)
    [problem] = fetch("nimbrel")
    assert problem.failed
    assert "2 pages could not be read" in problem.message
    assert stored("SELECT state FROM source_health") == [("failing",)]
    total = sum(report.id.startswith("nb") for report in faulty.reports)
    assert stored(COUNT) == [(total - 2,)]
    nights = [fetch("nimbrel") for _ in range(4)]
    assert [[each.failed for each in night] for night in nights] == [[True], [True], [False], []]
    assert stored(COUNT) == [(total,)]


@pytest.mark.parametrize(
    ("fault", "state", "told"),
    [
        ({"status": 503}, "failing", "answered 503"),
        ({"status": 301, "headers": {"Location": "/status.quillforge.example/"}}, "moved", "moved"),
        ({"body": "<html>We moved</html>"}, "failing", "redesigned"),
    ],
)
def test_a_broken_site_fails_alone(fetch, faulty, stored, fault, state, told):
    faulty.lay("status.quillforge.example", **fault)
    [problem] = fetch("quillforge")
    assert problem.failed
    assert "status.quillforge.example" in problem.message
    assert told in problem.message
    others = sum(report.host == "pages.quillforge.example" for report in faulty.reports)
    assert stored("SELECT state, incidents FROM source_health") == [(state, others)]


def test_what_was_read_is_stored_while_another_site_hangs(fetch, faulty, stored, monkeypatch):
    monkeypatch.setattr(storage, "_SECONDS_BETWEEN_SAVES", 0.05)
    total, answer = sum(report.id.startswith("nb") for report in faulty.reports), faulty.answer

    def hang_until_the_other_is_stored(path):
        while "orvane" in path and stored(COUNT) != [(total,)]:
            time.sleep(0.05)
        return answer(path)

    monkeypatch.setattr(faulty, "answer", hang_until_the_other_is_stored)
    assert fetch("orvane", "nimbrel") == []


def test_a_page_has_one_time_limit_for_all_its_tries(fetch, faulty, monkeypatch):
    monkeypatch.setattr(fetcher, "SECONDS_PER_PAGE", 0.3)
    faulty.lay("incidents.json", 429, headers={"Retry-After": "200"})
    [problem] = fetch("nimbrel")
    assert "could not be read within" in problem.message


def test_a_bot_check_is_named_and_no_other_route_is_tried(fetch, faulty):
    faulty.lay("statushistoryapi", 200, "<title>Just a moment...</title>")
    [problem] = fetch("orvane")
    assert "answers with a bot check" in problem.message
    assert len(faulty.log) == 2


def test_a_listing_that_goes_blank_is_a_failure_and_a_site_turned_off_is_none(
    fetch, faulty, stored, home
):
    faulty.reports = [replace(r, start=faulty.today - timedelta(days=9)) for r in faulty.reports]
    fetch("nimbrel")
    faulty.lay("incidents.json", 200, "[]")
    [problem] = fetch("nimbrel")
    assert problem.failed
    assert "no longer lists any incident" in problem.message
    path = home / "cloudir.toml"
    path.write_text(path.read_text().replace("nimbrel]", "nimbrel]\nenabled = false"))
    fetch("orvane")
    assert stored("SELECT DISTINCT state FROM source_health") == [("ok",)]


def test_statuspage_falls_back_to_its_pages(fetch, faulty, stored):
    history = json.loads(faulty.page("/pages.quillforge.example/history.json"))
    for month in history["months"]:
        month["incidents"][0]["timestamp"] = "10:00 - 11:00 UTC"
    faulty.lay("pages.quillforge.example/history.json?page=1", 200, json.dumps(history))
    page = """<h1 class="incident-name">Slow</h1><div class="update-row">
        <h2 class="update-title">Monitoring</h2><p class="update-body">Better.</p>
        <span data-datetime-unix="1772962800000"></span></div>"""
    faulty.lay("pages.quillforge.example/incidents/", 200, page)
    for report in faulty.reports:
        faulty.lay(f"pages.quillforge.example/incidents/{report.id}.json", 404)
    assert fetch("quillforge") == []
    closed = "SELECT count(*) FROM incidents WHERE title = 'Slow' AND status = 'resolved'"
    assert stored(closed) == [(len(history["months"]),)]


def test_a_crawl_that_dies_goes_on_from_its_last_save(fetch, faulty, stored, monkeypatch):
    parse, pages = google.parse, iter(range(7))

    def parse_then_die(document):
        if next(pages, None) is None:
            raise KeyboardInterrupt
        return parse(document)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "_BATCH", 3)
        patch.setattr(crawler, "_READS_AT_ONCE", 1)
        patch.setattr(storage.BatchWriter, "finish", storage.BatchWriter._wait_for_save)
        patch.setattr(google, "parse", parse_then_die)
        with pytest.raises(KeyboardInterrupt):
            fetch("nimbrel")
    [(saved,)] = stored(COUNT)
    fetch("nimbrel")
    total = sum(report.id.startswith("nb") for report in faulty.reports)
    assert 0 < saved < total
    assert sum(each.status == 200 for each in faulty.asked("/incidents/")) == total - saved
    assert stored(COUNT) == [(total,)]


def test_reparsing_takes_the_newest_copy_and_needs_no_network(
    fetch, faulty, store, stored, monkeypatch
):
    fetch("nimbrel")
    edit(faulty, "nb01", cause="A newer cause.")
    fetch("nimbrel")
    faulty.log.clear()
    entry = load_settings().sources["nimbrel"]
    assert reparse(store, "nimbrel", entry) == []
    assert stored(REVISED) == [("nb01",)]
    monkeypatch.setattr(google, "_first_line", str.upper)
    reparse(store, "nimbrel", entry)
    assert stored("SELECT DISTINCT title = upper(title) FROM incidents") == [(True,)]
    assert stored("SELECT incident_id FROM incidents WHERE report LIKE '%newer%'") == [("nb01",)]
    assert (
        "could not be parsed"
        in reparse(store, "nimbrel", entry.model_copy(update={"kind": "statuspage"}))[0].message
    )
    assert faulty.log == []

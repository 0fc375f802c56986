"""Every expectation is made to fail, by real Great Expectations on real rows."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from cloudir.errors import CloudirError
from cloudir.records import Incident
from cloudir.store.appends import append_revisions
from cloudir.validation import checks
from cloudir.validation.suites import run_suite, suite_text

TODAY = datetime(2026, 6, 29, tzinfo=UTC)
GOOD = Incident(
    "good", "Slow", "https://a.example/1", None, "resolved", TODAY, None, "Slow\nIt was slow.", ()
)


def expectations(suite):
    return {each["description"] for each in json.loads(suite_text(suite))["expectations"]}


def failed(sql, suite):
    return {
        each
        for (each,) in sql(
            f"SELECT expectation FROM validations WHERE suite = '{suite}' AND failed"
        )
    }


def add(store, incidents, source="a", site=None):
    with store.transaction() as session:
        append_revisions(session, source, incidents, site)


def replace_view(store, view, rows):
    """Rows that the steps before would never make, in place of a view."""
    with store.transaction() as session:
        session.connection.execute(f"CREATE OR REPLACE VIEW {view} AS {rows}").fetchall()


@pytest.mark.data_docs
def test_a_bad_incident_is_quarantined_with_its_reason_until_it_is_valid(store, sql):
    faults = {
        "The id must be one line of text": {"incident_id": " "},
        "The title must not be empty": {"title": ""},
        "The address must be a web address": {"url": "javascript:alert(1)"},
        "A crawled incident's start must be known": {"started_at": None},
        "The start must lie between 1990 and 2100": {"started_at": TODAY.replace(year=1970)},
        "The end must not precede the start": {"ended_at": TODAY - timedelta(minutes=5)},
        "The report must hold an update": {"report": "Slow"},
        "The report must not exceed a million characters": {"report": "x" * 1_000_001},
    }
    bad = {
        reason: replace(GOOD, **{"incident_id": str(number)} | fault)
        for number, (reason, fault) in enumerate(faults.items())
    }
    add(store, [GOOD, *bad.values()])
    assert checks.release_blockers(store) == [
        "a: some reports are not validated yet. Run cloudir crawl to its end."
    ]
    [problem] = checks.check_incidents(store)
    assert (problem.failed, problem.message[:13]) == (False, "8 quarantined")
    assert dict(sql("SELECT reason, incident_id FROM quarantine")) == {
        reason: incident.incident_id for reason, incident in bad.items()
    }
    assert failed(sql, "incidents") == expectations("incidents")
    assert "incidents.html" in (store.home / "data-docs" / "index.html").read_text()

    add(store, [replace(GOOD, incident_id="5")])
    assert (checks.check_incidents(store), checks.release_blockers(store)) == ([], [])
    assert sql("SELECT count(*), count(*) FILTER (incident_id = '5') FROM quarantine") == [(7, 0)]


def test_each_site_is_held_to_its_own_history(store, sql, monkeypatch):
    days_ago = {
        "steady": range(0, 700, 7),
        "rare": range(200, 1500, 250),
        "abandoned": range(200, 700, 7),
        "flooded": [*range(0, 700, 7), *[1] * 40],
        "dwindled": [3, *range(91, 700, 3)],
    }
    for name, ages in days_ago.items():
        site = f"https://{name}.example"
        incidents = (
            replace(GOOD, incident_id=str(n), url=f"{site}/{n}", started_at=TODAY - timedelta(age))
            for n, age in enumerate(ages)
        )
        add(store, incidents, name, site)
        with store.transaction() as session:
            row = {"source": name, "kind": "statuspage", "vendor": name, "sites": [site]}
            session.append("sources", [row])
            session.append("crawls", [{"source": name, "site": site, "site_date": TODAY}])
    problems = checks.check(store, "sources")
    assert sorted((each.subject, each.kind, each.failed) for each in problems) == [
        ("abandoned", "stale", False),
        ("dwindled", "validation", False),
        ("flooded", "validation", False),
    ]
    assert failed(sql, "sources") == expectations("sources")
    [(source, message)] = sql("SELECT source, problem FROM source_health WHERE state = 'stale'")
    assert source == "abandoned"
    assert "https://abandoned.example is stale: it has posted nothing since 2025-12-11" in message

    # The next night has nothing new to check, and still knows what is wrong.
    monkeypatch.setattr(checks, "run_suite", None)
    with store.transaction() as session:
        tomorrow = TODAY + timedelta(days=1)
        session.append("crawls", [{"source": name, "site": site, "site_date": tomorrow}])
    assert sorted(map(str, checks.check(store, "sources"))) == sorted(map(str, problems))


def test_bad_public_items_stop_a_release(store, sql):
    rows = """FROM (VALUES
        ('a', false, 'i1', 'twice', 'Slow.', 'A disk.', 'test'),
        ('a', false, 'i1', 'twice', 'Slow.', 'A disk.', 'pool'),
        ('a', false, 'i2', 'blank', ' ', '', 'pool'),
        ('ours', true, 'i3', 'secret', 'It was a disk.', 'A disk.', 'pool')
    ) AS t(source, private, item_id, incident_id, input, reference, split),
    (SELECT 'fix' AS task)"""
    replace_view(store, "internal.current_items", rows)
    with store.transaction() as session:
        session.append("sources", [{"source": "ours", "kind": "-", "vendor": "-", "private": True}])
    assert [reason[:8] for reason in sorted(checks.release_blockers(store))] == [
        *["a: blank"] * 2,
        *["a: twice"] * 2,
    ]
    assert failed(sql, "items") == expectations("items")
    [private] = [each for each in checks.check(store, "items") if each.subject == "ours"]
    assert private.failed
    assert "secret" not in private.message
    replace_view(store, "internal.current_items", f"{rows} LIMIT 0")
    assert checks.release_blockers(store) == []


def test_impossible_scores_are_failures(store, sql):
    rows = """FROM (VALUES
        ('fine', 0.0, 100.0), ('nan', 'NaN'::DOUBLE, 5.0), ('low', -1.0, 5.0),
        ('high', 5.0, 101.0), ('upside-down', 9.0, 5.0)
    ) AS t(model, top1, top5), (SELECT 'a' AS source, 'bleu4' AS metric)"""
    replace_view(store, "scores", rows)
    problems = checks.check(store, "scores")
    assert {each.message.split()[0] for each in problems if each.failed} == {
        "nan", "low", "high", "upside-down",
    }  # fmt: skip
    assert failed(sql, "scores") == expectations("scores")


def test_an_expectation_that_cannot_run_is_no_pass(home):
    with pytest.raises(CloudirError, match="could not check"):
        run_suite(home, "scores", [{"source": "a"}])

"""Whatever fails a night gives one alert and a failing status."""

import json

import pytest

from cloudir.errors import Problem
from cloudir.flows.backup import backup
from cloudir.flows.refresh import refresh
from cloudir.publishing.site import writer
from cloudir.store import health
from tests.support.chat_server import ChatServer, error


@pytest.fixture
def alerts(crawled, configure, recorded):
    """The requests to a webhook, which one good run has seen in the settings."""
    with ChatServer(lambda body: (200, {})) as server:
        configure(f'[alerts]\nwebhook = "{server.url}/secret"')
        assert backup() == []
        yield server.requests


@pytest.fixture
def states(cloudir):
    def read():
        result = cloudir("status", "--format", "json")
        return result.code, {(r["part"], r["name"]): r["state"] for r in json.loads(result.out)}

    return read


def test_a_typo_gives_one_alert_by_the_last_good_settings(alerts, home, cloudir, states):
    path = home / "cloudir.toml"
    good = path.read_text()
    path.write_text(good.replace("[alerts]", "[alerts"))
    assert backup(return_state=True).is_failed()
    assert refresh(return_state=True).is_failed()
    assert cloudir("refresh").code == cloudir("status").code == 2
    [alert] = alerts
    assert "settings" in alert["subject"]
    assert "not valid TOML" in alert["text"]
    assert (home / "store" / "alert-settings.json").stat().st_mode & 0o077 == 0
    path.write_text(good)
    code, rows = states()
    assert (code, rows["refresh", "nightly"], rows["backup", "last run"]) == (1, *["failing"] * 2)


def test_a_missing_store_gives_one_alert_and_keeps_the_backups(alerts, store, states):
    store.live_path.unlink()
    assert backup(return_state=True).is_failed()
    assert refresh(return_state=True).is_failed()
    [alert] = alerts
    assert "cloudir restore" in alert["text"]
    assert (store.live_path.exists(), len(list(store.home.glob("backups/*")))) == (False, 1)
    assert states()[0] == 1


def test_a_killed_run_fails_status_at_once_and_the_next_run_tells_of_it(alerts, home, states):
    health.marker_path(home, "backup").touch()
    assert states()[0] == 1
    backup()
    assert ["was killed" in alert["subject"] for alert in alerts] == [True]
    assert states()[0] == 0


@pytest.mark.one_metric
def test_a_model_with_no_credit_fails_until_it_answers_or_is_off(
    crawled, configure, cloudir, states
):
    with ChatServer() as server:
        configure(server.entry("m"))
        answer = server.respond
        broke = error(429, "You exceeded your current quota.", code="insufficient_quota")
        for respond, state in ((lambda body: broke, "failing"), (answer, "ok")):
            server.respond = respond
            cloudir("evaluate", "--model", "m", "--mode", "zero-shot", "--limit", "1")
            assert states()[1]["model", "m"] == state
            text = (crawled / "cloudir.toml").read_text()
            configure("enabled = false")
            assert states()[1]["model", "m"] == "off"
            (crawled / "cloudir.toml").write_text(text)


def test_a_crawl_that_broke_off_fails_its_source_in_status_and_on_the_site(crawled, states):
    broke = Problem("source", "orvane", "RuntimeError: no memory")
    health.record_outcomes(crawled, "crawl", {"orvane": [broke]})
    writer.write(crawled)
    assert states()[1]["source", "orvane"] == "failing"
    assert ">failing<" in (crawled / "site" / "sources.html").read_text().lower()


@pytest.mark.parametrize("name", ["mistyped", "."])
def test_status_makes_no_home(cloudir, tmp_path, monkeypatch, name):
    (tmp_path / "other.txt").touch()
    monkeypatch.setenv("CLOUDIR_HOME", str(tmp_path / name))
    result = cloudir("status")
    assert (result.code, "No home here" in result.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["other.txt"]


def test_an_outcome_is_saved_on_a_disk_with_no_room_for_a_new_file(home, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    health.record_outcomes(home, "refresh", {})
    monkeypatch.setattr(health, "write_atomically", refuse)
    full = Problem("stopped", "store", "The disk is full.")
    health.record_outcomes(home, "refresh", {health.WHOLE_RUN: [full]})
    assert health.read_health(home).problems("refresh") == [full]


def test_damaged_outcomes_are_not_taken_for_good_ones(crawled, states):
    (crawled / "store" / "health.json").write_text("{")
    assert states()[0] == 1

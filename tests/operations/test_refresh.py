import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import psutil
import pytest
from markdown_it import MarkdownIt
from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import ArtifactFilter, FlowRunFilter, LogFilter
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogHandler
from prefect.states import AwaitingRetry, Crashed, Running, Scheduled
from prefect.utilities.schema_tools import validate

from cloudir.deployments.runner import catch_up, failed_starts, next_refresh, report_killed_runs
from cloudir.deployments.schedules import deployments
from cloudir.errors import BadInputError
from cloudir.flows.backup import backup
from cloudir.flows.crawl import crawl
from cloudir.flows.evaluate import evaluate
from cloudir.flows.forecast import forecast
from cloudir.flows.outcome import exclusive, run_unattended
from cloudir.flows.refresh import refresh
from cloudir.settings import load_settings
from cloudir.settings.models import BASELINES
from cloudir.store.files import BusyError, job_lock
from cloudir.tasks.artifacts import _table

NOW = datetime.now(UTC)


@pytest.fixture
def client(recorded):
    with get_client(sync_client=True) as client:
        yield client


@pytest.fixture
def nightly(home, client):
    deployment_id = deployments(load_settings().operations)["refresh"].apply()
    yield deployment_id
    client.delete_deployment(deployment_id)


def log_of(client, state):
    APILogHandler().flush()
    of_the_run = LogFilter(flow_run_id={"any_": [state.state_details.flow_run_id]})
    return "\n".join(each.message for each in client.read_logs(of_the_run))


def submit(client, flow, **values):
    """As a form does. Returns the last state that the UI shows."""
    deployment_id = deployments(load_settings().operations)[flow.name].apply()
    run = client.create_flow_run_from_deployment(deployment_id, parameters=values)
    run_flow(flow, flow_run=run, parameters=values, return_type="state")
    client.delete_deployment(deployment_id)
    return client.read_flow_run(run.id).state


@pytest.mark.one_metric
def test_a_partly_failed_night_tells_what_it_did_and_runs_again_on_retry(
    evaluated, sites, configure, client, nightly, sql
):
    configure('[sources.gone]\nkind = "statuspage"\nurls = ["https://gone.example"]')
    run = client.create_flow_run_from_deployment(nightly)
    state = run_flow(refresh, flow_run=run, return_type="state")
    assert state.is_failed()
    assert state.message.startswith("gone: ")
    log = log_of(client, state)
    assert "Crawled orvane. New incidents: 0. In all: 10," in log
    assert "Asked constant." in log
    assert f"The site is in {evaluated / 'site'}" in log
    assert [each for each in ("Error(", "Problem(", "Traceback") if each in log] == []
    of_this_run = ArtifactFilter(flow_run_id={"any_": [state.state_details.flow_run_id]})
    artifacts = {each.key: each.data for each in client.read_artifacts(artifact_filter=of_this_run)}
    assert artifacts["problems"].startswith("Failures: 1.")
    assert "`https://gone.example/history.json?page=1` answered 404" in artifacts["problems"]
    assert "| orvane | 10 | 0 | 10 |" in artifacts["what-was-new"]  # by an earlier crawl
    assert "| Source | New incidents | Revised | In all |" in artifacts["what-was-new"]
    assert sql("SELECT failures FROM internal.refreshes") == [(1,)]

    configure("enabled = false")
    client.set_flow_run_state(run.id, AwaitingRetry(scheduled_time=NOW), force=True)
    state = run_flow(refresh, flow_run=client.read_flow_run(run.id), return_type="state")
    assert state.name == "Completed"
    assert log_of(client, state).count("Crawled orvane") == 2
    assert sql("SELECT failures FROM internal.refreshes ORDER BY started_at") == [(1,), (0,)]


def test_a_form_is_answered_as_the_command_is_in_its_own_words(crawled, client):
    for flow, values, name, words in [
        (evaluate, {"since": "2099-01-01"}, "Nothing to ask", "No item passes these filters."),
        (evaluate, {"limit": 1, "sample": 1}, "Failed", '"Number of newest items" takes the'),
        (forecast, {"models": ["nope"]}, "Failed", "There is no model named 'nope'."),
        (crawl, {"sources": ["slack"]}, "Failed", "slack is off."),
        (crawl, {"reparse": True, "since": "2026-01-01"}, "Failed", '"Parse stored pages again"'),
    ]:
        state = submit(client, flow, **values)
        assert (state.name, state.message[: len(words)]) == (name, words)
        assert "--" not in log_of(client, state)
    assert f"The backup is in {crawled / 'backups'}" in log_of(client, submit(client, backup))


def test_a_night_waits_for_a_job_that_was_started_by_hand(home, monkeypatch, caplog):
    monkeypatch.setattr("cloudir.flows.outcome.job_lock", partial(job_lock, wait_seconds=0))
    monkeypatch.setattr(logging.getLogger("cloudir"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "cloudir")
    is_held = threading.Event()

    def by_hand():
        with job_lock(home, "evaluation"):
            is_held.set()
            deadline = time.monotonic() + 20
            while "Waiting for" not in caplog.text and time.monotonic() < deadline:
                time.sleep(0.01)

    def night(settings):
        with exclusive(settings, "evaluation"):
            return []

    threading.Thread(target=by_hand).start()
    is_held.wait()
    with pytest.raises(BusyError):
        night(load_settings())  # as a second command
    assert run_unattended("refresh", night) == []
    assert "Waiting for the other evaluation" in caplog.text


@pytest.mark.slow
def test_with_no_server_only_a_refresh_is_recorded_and_it_leaves_no_process(home, sites, configure):
    configure("".join(f"[models.{name}]\nenabled = false\n" for name in BASELINES))
    own = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    records = home / "prefect" / "prefect.db"
    subprocess.run([sys.executable, "-m", "cloudir", "crawl"], env=own, check=True)
    assert not records.exists()
    subprocess.run([sys.executable, "-m", "cloudir", "refresh"], env=own, check=True)
    with closing(sqlite3.connect(records)) as database:
        tasks = dict(database.execute("SELECT name, state_name FROM task_run"))
    assert "record the refresh" in tasks  # the last of them
    assert set(tasks.values()) == {"Completed"}
    homes = [each.info["environ"] or {} for each in psutil.process_iter(["environ"])]
    assert [each for each in homes if each.get("PREFECT_HOME") == str(records.parent)] == []


def test_a_title_cannot_link_or_format_in_an_artifact():
    table = _table([{"title": "**Down** | [see](https://evil.example) <b>`x`"}])
    html = MarkdownIt("commonmark").enable("table").render(table)
    assert "<td>**Down** | <code>[see](https://evil.example)</code> &lt;b&gt;`x`</td>" in html


@pytest.mark.parametrize(("days_down", "runs"), [(0, 0), (5, 1)])
def test_downtime_gives_one_catch_up_run(store, nightly, client, days_down, runs):
    started_at = datetime.now(UTC) - timedelta(days=days_down)
    store.append("refreshes", [{"started_at": started_at, "failures": 0}])
    catch_up(load_settings(), nightly)
    made = FlowRunFilter(deployment_id={"any_": [nightly]}, tags={"all_": ["catch-up"]})
    assert len(client.read_flow_runs(flow_run_filter=made)) == runs


def test_a_paused_schedule_is_announced_and_not_caught_up(store, nightly, client):
    store.append("refreshes", [{"started_at": NOW - timedelta(days=5), "failures": 0}])
    [schedule] = client.read_deployment_schedules(nightly)
    client.update_deployment_schedule(nightly, schedule.id, active=False)
    deployments(load_settings().operations)["refresh"].apply()  # as a restart of serve does
    assert "paused" in next_refresh(load_settings(), nightly)
    made = FlowRunFilter(deployment_id={"any_": [nightly]}, tags={"all_": ["catch-up"]})
    assert client.read_flow_runs(flow_run_filter=made) == []


def test_a_run_whose_process_never_began_is_a_problem(nightly, client):
    run = client.create_flow_run_from_deployment(nightly)
    client.set_flow_run_state(run.id, Crashed(message="Exit code 9."), force=True)
    assert str(failed_starts({"refresh": nightly})[run.id]).endswith("not start. Exit code 9.")


@pytest.mark.parametrize(
    ("values", "words"),
    [({"limit": 0}, "less than the minimum of 1"), ({"sources": [""]}, "should be non-empty")],
)
def test_a_form_refuses_a_bad_value_in_words(values, words):
    schema = evaluate.parameters.model_dump_for_openapi()
    assert [words in error.message for error in validate(values, schema)] == [True]
    assert all(field["title"][0].isupper() for field in schema["properties"].values())


def test_a_late_run_that_another_has_superseded_is_skipped(store, nightly, client):
    store.append("refreshes", [{"started_at": NOW, "failures": 0}])
    late = Scheduled(scheduled_time=NOW - timedelta(days=2))
    run = client.create_flow_run_from_deployment(nightly, state=late)
    assert run_flow(refresh, flow_run=run, return_type="state").name == "Skipped"


def test_a_killed_run_is_marked_crashed_and_a_living_one_is_not(home, client):
    run = client.create_flow_run(refresh, state=Running())
    with job_lock(home, "refresh"):
        (home / "store" / "refresh.running").write_text(str(run.id))
        report_killed_runs(home)
        assert client.read_flow_run(run.id).state.is_running()
    report_killed_runs(home)
    assert client.read_flow_run(run.id).state.is_crashed()


@pytest.mark.slow
def test_two_refreshes_never_overlap(home, cloudir):
    with job_lock(home, "refresh"):
        result = cloudir("refresh")
    assert (result.code, "Another refresh is running" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("nights", "code"),
    [
        ([], 0),
        ([(30, 0)], 0),
        ([(40, 0)], 1),
        ([(40, 0), (1, 2)], 1),
        ([(1, 2)], 1),
        ([(25, 2), (1, 0)], 0),
        ([(40, 2)], 1),
    ],
)
def test_status_fails_when_the_last_refresh_failed_or_is_too_old(store, cloudir, nights, code):
    for hours_ago, failures in nights:
        at = NOW - timedelta(hours=hours_ago)
        store.append("refreshes", [{"started_at": at, "finished_at": at, "failures": failures}])
    store.publish()
    assert cloudir("status").code == code


def test_the_schedule_follows_its_zone_into_summer_time(configure):
    operations = configure(
        '[operations]\nrefresh_at = "04:30"\ntime_zone = "Europe/Paris"'
    ).operations
    assert [
        operations.refresh_after(datetime(2026, 3, day, tzinfo=UTC)).astimezone(UTC).hour
        for day in (28, 29)
    ] == [3, 2]


@pytest.mark.parametrize(
    "line", ['refresh_at = "25:00"', 'refresh_at = "0 0 31 2 *"', 'time_zone = "Paris"']
)
def test_a_schedule_that_cannot_be_kept_is_refused(configure, line):
    with pytest.raises(BadInputError, match=line.split()[0]):
        configure(f"[operations]\n{line}")


def test_a_work_pool_gets_the_same_deployments_and_times_as_serve(configure, client):
    times = '[operations]\nrefresh_at = "04:30"\nbackup_at = "01:15"\ntime_zone = "Asia/Tokyo"'
    served = deployments(configure(times).operations)
    client.create_work_pool(WorkPoolCreate(name="cloudir", type="process"), overwrite=True)
    subprocess.run(
        [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PREFECT_API_URL": str(client.api_url)},
        check=True,
    )
    pooled = [each for each in client.read_deployments() if each.work_pool_name == "cloudir"]
    for each in pooled:
        client.delete_deployment(each.id)

    def described(deployment):
        schedules = [(s.schedule.cron, s.schedule.timezone) for s in deployment.schedules or ()]
        return deployment.entrypoint, deployment.name, schedules

    assert sorted(map(described, pooled)) == sorted(map(described, served.values()))
    assert described(served["refresh"])[2] == [("30 4 * * *", "Asia/Tokyo")]

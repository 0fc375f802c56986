"""Forecasts on the sample's sites, whose newest reports get their causes only later."""

import json
import re
import shutil
from dataclasses import replace
from datetime import timedelta
from email.utils import format_datetime

import pytest
from markupsafe import escape

from cloudir import sample
from cloudir.errors import PartlyFailedError
from cloudir.evaluation import forecasts, seals
from cloudir.flows.crawl import crawl
from cloudir.flows.forecast import forecast
from cloudir.flows.refresh import refresh
from cloudir.labelling.leaks import TOO_LITTLE
from cloudir.models.request import Answer, Reply
from cloudir.models.storage import ranked_rows
from cloudir.publishing.site import writer
from cloudir.records import Reference
from cloudir.sample import SampleSites
from cloudir.store.engine import run
from tests.conftest import SAMPLE_SOURCES
from tests.support.accounts import typed
from tests.support.chat_server import ChatServer, choice, guesses

pytestmark = pytest.mark.one_metric
BASELINES_OFF = "[models.copy-input]\nenabled = false\n[models.nearest-incident]\nenabled = false\n"
STATES = "SELECT model, state FROM forecasts WHERE incident_id = 'qf17' AND task = 'root_cause'"


def only_one_unexplained(sites):
    """Returns the report as the vendor will later rewrite it."""
    [report] = [each for each in sites.reports if each.id == "qf17"]
    sites.reports = [replace(report, cause="", fix="", prevention="")]
    return report


def settings_text(server):
    source = (
        '[sources.quillforge]\nkind = "statuspage"\nurls = ["https://status.quillforge.example"]\n'
    )
    return (
        SAMPLE_SOURCES.partition("[sources.quillforge]")[0]
        + source
        + BASELINES_OFF
        + server.entry("mine")
    )


@pytest.fixture(scope="module")
def unasked_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("unasked")
    with SampleSites() as sites, ChatServer() as server, pytest.MonkeyPatch.context() as patch:
        only_one_unexplained(sites)
        (path / "cloudir.toml").write_text(settings_text(server))
        patch.setenv("CLOUDIR_HOME", str(path))
        patch.setenv("CLOUDIR_MIRROR", sites.address)
        crawl.fn()
    return path


@pytest.fixture
def explained(sites):
    return only_one_unexplained(sites)


@pytest.fixture
def server(home, unasked_once, explained):
    shutil.copytree(unasked_once, home, dirs_exist_ok=True)
    with ChatServer() as server:
        (home / "cloudir.toml").write_text(settings_text(server))
        yield server


def test_an_answer_is_sealed_once_then_resolved_scored_and_published(
    server, sites, explained, home, cloudir, configure, sql
):
    assert cloudir("forecast").code == 0
    assert set(sql(STATES)) == {("mine", "sealed"), ("constant", "sealed")}
    assert sql("SELECT DISTINCT sealed_at FROM forecasts") == [(sites.today,)]
    assert "clock drift" not in json.dumps(server.requests)

    # Neither another model under the name nor another prompt asks again, or hides the answer.
    configure('version = "2"\n[evaluation.prompts]\nroot_cause = "Why? $input"')
    configure(server.entry("newer").replace("newer", "late-comer"))
    server.respond = lambda body: (setattr(sites, "reports", [explained]), guesses(body))[1]
    sites.today += timedelta(days=3)
    assert cloudir("forecast").code == 0
    assert [body["model"] for body in server.requests] == ["mine"] * 2 + ["late-comer"] * 2
    assert dict(sql(STATES)) == {"mine": "resolved", "constant": "resolved", "late-comer": "late"}

    shown = cloudir("leaderboard", "--forecasts", "--task", "root_cause", "--format", "json")
    assert {row["model"] for row in json.loads(shown.out)} == {"mine", "constant"}
    assert cloudir("compare", "mine", "constant", "--forecasts").code == 0
    assert sql("FROM predictions") == sql("FROM scores") == []

    writer.write(home)
    page = (home / "site/forecasts/resolved-1.html").read_text()
    [(known,)] = sql("SELECT DISTINCT input FROM forecasts")
    assert all(text in page for text in (*known.splitlines(), "Guess 9", "its lease had expired"))
    assert ">resolved forecast<" in (home / "site/changes.html").read_text()
    whole = cloudir("forecast", "verify")
    assert (whole.code, whole.out) == (0, cloudir("forecast", "verify", home / "site").out)
    for name, cause in (("000002.json", "newest file"), ("000001.json", "does not follow")):
        path = home / "site/seals" / name
        path.write_text(path.read_text().replace("Guess 9", "Clock drift"))
        result = cloudir("forecast", "verify", home / "site")
        assert (result.code, cause in result.err) == (1, True)
    path.unlink()
    assert "000001.json is missing" in cloudir("forecast", "verify", home / "site").err


def test_a_report_that_says_too_little_is_read_once(server, cloudir, sql, monkeypatch):
    read = []
    monkeypatch.setattr("cloudir.labelling.default_labeller.symptoms_of", read.append)
    assert (cloudir("forecast").code, len(read) > 0, sql(STATES)) == (0, True, [])
    read.clear()
    assert (cloudir("forecast").code, read) == (0, [])


def test_answers_are_sealed_though_no_new_input_can_be_made(server, cloudir, sql, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(seals, "_store", None)
        patch.setattr(seals, "write_atomically", None)
        cloudir("forecast")
    assert {state for _, state in sql(STATES)} == {"waiting"}
    monkeypatch.setattr(forecasts, "open_items", None)
    assert cloudir("forecast").code == 1
    assert {state for _, state in sql(STATES)} == {"sealed"}


def test_what_a_faulty_setup_gives_is_not_sealed(server, cloudir, sql):
    server.respond = lambda body: [choice("")] * body["n"]
    assert (cloudir("forecast").code, sql(STATES)) == (1, [("constant", "sealed")])
    server.respond = guesses
    assert (cloudir("forecast").code, dict(sql(STATES))["mine"]) == (0, "sealed")


@pytest.mark.parametrize("setting", ["judge_nightly = true", 'rank_by = "judge"'])
def test_resolved_forecasts_are_judged_on_request_and_at_night(
    server, sites, explained, cloudir, configure, setting
):
    def judged():
        options = "--forecasts", "--metric", "judge", "--format", "json"
        return {row["model"] for row in json.loads(cloudir("leaderboard", *options).out)}

    cloudir("forecast")
    sites.reports = [explained]
    sites.today += timedelta(days=3)
    cloudir("crawl")
    cloudir("forecast")
    verdict = json.dumps({"reason": "It names another cause.", "verdict": "reasoning_error"})
    with ChatServer(lambda _: [choice(verdict)]) as judge:
        configure(f"{judge.entry('arbiter')}enabled = false")
        assert cloudir("judge", "arbiter", "--forecasts", "--model", "mine").code == 0
        assert judged() == {"mine"}
        configure(f'[scoring]\njudge = "arbiter"\n{setting}')
        refresh.fn()
    assert judged() == {"mine", "constant"}


def test_a_forecast_is_zero_shot_never_in_a_batch_and_billed_as_one(
    server, configure, cloudir, sql
):
    configure('batch = true\nmodes = ["icl"]\nprices = { input = 1, output = 1 }')
    assert cloudir("forecast").code == 0
    assert dict(sql(STATES))["mine"] == "sealed"
    assert sql("SELECT purpose, calls FROM costs WHERE model = 'mine'") == [("forecast", 2)]


def test_an_answer_waits_for_its_page_and_expires_unexplained(server, sites, monkeypatch, sql):
    page = sites.page
    monkeypatch.setattr(sites, "page", lambda path: None if "qf17" in path else page(path))
    forecast.fn()
    assert set(sql("SELECT state, sealed_at FROM forecasts")) == {("waiting", None)}
    monkeypatch.setattr(sites, "page", page)
    sites.today += timedelta(days=61)
    forecast.fn()
    assert (set(sql("SELECT state FROM forecasts")), len(server.requests)) == ({("expired",)}, 2)


def test_a_store_from_before_a_seal_gets_it_back_and_buys_nothing(
    server, sites, home, store, unasked_once, cloudir, sql
):
    forecast.fn()
    before = sql("FROM forecasts ORDER BY ALL")
    shutil.copytree(unasked_once / "store", home / "store", dirs_exist_ok=True)
    sites.today += timedelta(days=1)
    forecast.fn()
    assert (sql("FROM forecasts ORDER BY ALL"), len(server.requests)) == (before, 2)
    assert [path.name for path in (home / "seals").iterdir()] == ["000001.json"]

    shutil.rmtree(home / "seals")
    result = cloudir("forecast")
    assert (result.code, "the chain will fork" in result.err) == (1, True)
    assert len(seals.verify_home(home)) == 1
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.answers SET text = 'Drift' WHERE text = 'Guess 9'")
    assert "is not the one that was sealed" in cloudir("forecast", "verify").err
    forecast.fn()
    assert (cloudir("forecast", "verify").code, len(server.requests)) == (0, 2)


def test_the_reference_decides_what_counts_and_corrections_are_followed(server, store, sql):
    from cloudir.dataset.items import bring_up_to_date
    from cloudir.store.appends import append_labels

    def states_given(cause, passage=None):
        seen = "Some builds in Europe failed with errors, for about an hour."
        label = typed("quillforge", "qf17", "consensus", symptoms=seen, root_cause=cause)
        with store.transaction() as session:
            append_labels(session, [replace(label, texts={"root_cause": passage or cause})])
        bring_up_to_date(store)
        forecasts.resolve(store)
        return {state for _, state in sql(STATES)}

    forecast.fn()
    assert states_given("A scheduler node's clock had drifted.") == {"resolved"}
    assert states_given("We are investigating reports of degraded service.") == {"late"}
    quoted = "We are investigating reports of degraded service."
    assert states_given("A fault, as a model would word it.", passage=quoted) == {"late"}
    assert states_given("Twice, a fifth of scheduled workflows started.") == {"void"}
    assert states_given("A lease had expired.") == {"resolved"}
    assert sql("SELECT DISTINCT reference FROM forecasts WHERE state = 'resolved'") == [
        ("A lease had expired.",)
    ]


def test_a_private_source_takes_no_part(server, store, configure):
    assert len(forecasts.open_items(configure())) == 2
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET private = true")
    assert forecasts.open_items(configure()) == []


@pytest.mark.parametrize("step", ["write_atomically", "_store"])
def test_a_run_that_dies_while_sealing_leaves_whole_seals_and_buys_nothing_twice(
    server, sites, home, monkeypatch, sql, step
):
    day = sites.today
    with monkeypatch.context() as patch, pytest.raises(PartlyFailedError):  # noqa: PT012
        patch.setattr(seals, step, None)
        forecast.fn()
    assert set(sql("SELECT state FROM forecasts")) == {("waiting",)}
    sites.today += timedelta(days=1)
    forecast.fn()
    # Only a file that was written keeps the first day's date.
    sealed_at = day if step == "_store" else sites.today
    assert set(sql("SELECT state, sealed_at FROM forecasts")) == {("sealed", sealed_at)}
    assert (len(server.requests), len(seals.verify_home(home))) == (2, 1)


def test_of_two_forecasts_on_one_event_the_earlier_counts(server, sites, explained, home, sql):
    forecast.fn()
    twin = replace(sites.reports[0], id="qf99", title="Deployments are repeated")
    twin = replace(twin, summary="Some customers saw their deployments run a second time.")
    sites.reports.append(twin := replace(twin, start=twin.start + timedelta(hours=5)))
    crawl.fn()
    forecast.fn()
    sites.reports = [explained, replace(twin, cause=explained.cause, fix=explained.fix)]
    crawl.fn()
    forecast.fn()
    assert sql("SELECT DISTINCT incident_id, state FROM forecasts ORDER BY ALL") == [
        ("qf17", "resolved"),
        ("qf99", "void"),
    ]
    writer.write(home)
    assert "qf99" in (home / "site/forecasts/uncounted-1.html").read_text()
    assert "qf99" not in (home / "site/forecasts/resolved-1.html").read_text()


def test_a_source_that_never_explains_is_not_asked_about(server, sites, configure):
    [report] = sites.reports
    sites.reports[:0] = [
        replace(report, id=f"old{n}", title=f"Outage {n}", start=report.start - timedelta(7 * n))
        for n in range(26, 5, -1)
    ]
    crawl.fn()
    assert forecasts.open_items(configure()) == []


COUNTED = """
SELECT DISTINCT text FROM internal.asked JOIN internal.answers USING (request)
WHERE release = '@forecasts' AND model = 'mine' AND rank = 1
"""


def test_a_restore_takes_all_that_resolves_a_forecast_from_the_chain(
    server, sites, explained, cloudir, sql
):
    backup = cloudir("backup").out.strip()
    [report] = sites.reports  # the backup lacks the text that is sealed, and the site will too
    sites.reports = [replace(report, summary=f"{report.summary} Some saw it thrice.")]
    forecast.fn()
    sites.reports, sites.today = [explained], sites.today + timedelta(days=3)
    assert cloudir("restore", backup).code == 0
    assert dict(sql(STATES))["mine"] == "sealed"
    crawl.fn()
    forecast.fn()
    assert (dict(sql(STATES))["mine"], sql(COUNTED)) == ("resolved", [("Guess 9",)])


def test_an_answer_given_later_to_the_same_request_is_not_the_forecast(
    server, sites, explained, home, store, unasked_once, sql
):
    forecast.fn()
    requests = {each.request for each in seals.seals_in(seals.verify_home(home))}
    shutil.copytree(unasked_once / "store", home / "store", dirs_exist_ok=True)
    later = [Reply(key, "zero-shot", (Answer("Clock drift."),)) for key in requests]
    store.append("answers", [row for reply in later for row in ranked_rows(reply)])
    sites.reports = [explained]
    crawl.fn()
    forecast.fn()
    assert (sql(COUNTED), len(seals.verify_home(home))) == ([("Guess 9",)], 1)
    assert len(sql("FROM internal.answers WHERE text = 'Clock drift.'")) == len(requests)


def test_a_new_home_gets_the_chain_and_a_lost_folder_comes_back_from_the_site(
    server, home, cloudir, tmp_path, monkeypatch
):
    before = cloudir("backup").out.strip()
    forecast.fn()
    writer.write(home)
    after, whole = cloudir("backup").out.strip(), cloudir("forecast", "verify").out
    shutil.rmtree(home / "seals")
    for target, backup in ((home, before), (tmp_path / "new", after)):
        monkeypatch.setenv("CLOUDIR_HOME", str(target))
        assert cloudir("restore", backup).code == 0
        assert cloudir("forecast", "verify").out == whole


def test_a_file_of_an_earlier_version_still_verifies_and_resolves(
    server, sites, explained, home, unasked_once, cloudir, sql
):
    forecast.fn()
    path = home / "seals/000001.json"
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "reports"})
    )
    shutil.copytree(unasked_once / "store", home / "store", dirs_exist_ok=True)
    sites.reports = [explained]
    crawl.fn()
    forecast.fn()
    writer.write(home)
    assert dict(sql(STATES))["mine"] == "resolved"
    assert cloudir("forecast", "verify", home / "site").code == 0


def dated(monkeypatch, part, days):
    """The pages with that in their address have a `Date` that is off."""
    true = sample._Handler.date_time_string

    def date(handler, *_):
        shifted = handler.server.today + timedelta(days=days)
        return format_datetime(shifted, usegmt=True) if part in handler.path else true(handler)

    monkeypatch.setattr(sample._Handler, "date_time_string", date)


def test_a_seal_has_the_date_of_its_page_and_not_of_robots_txt(server, sites, monkeypatch, sql):
    dated(monkeypatch, "robots.txt", -3)
    forecast.fn()
    assert sql("SELECT DISTINCT sealed_at FROM forecasts") == [(sites.today,)]


@pytest.mark.parametrize(("part", "days"), [("qf17", -1), ("/", -365), ("/", 365)])
def test_an_old_copy_or_a_wrong_date_seals_nothing_and_does_no_lasting_harm(
    server, sites, explained, monkeypatch, sql, part, days
):
    with monkeypatch.context() as patch:
        dated(patch, part, days)
        forecast.fn()
    assert sql("SELECT DISTINCT sealed_at FROM forecasts") == [(None,)]
    crawl.fn()
    forecast.fn()
    assert set(sql("SELECT state, sealed_at FROM forecasts")) == {("sealed", sites.today)}
    sites.reports = [explained]
    crawl.fn()
    forecast.fn()
    assert dict(sql(STATES))["mine"] == "resolved"


@pytest.mark.parametrize(("objection", "state"), [(TOO_LITTLE, "resolved"), ("Vague.", "sealed")])
def test_a_reference_counts_if_its_item_is_held_only_for_its_input(
    server, store, sql, objection, state
):
    from cloudir.dataset.items import bring_up_to_date
    from cloudir.store.appends import append_labels

    forecast.fn()
    label = typed("quillforge", "qf17", "consensus", symptoms="Errors.")
    case = replace(label.case, root_cause=Reference("A node's clock had drifted.", objection))
    with store.transaction() as session:
        append_labels(session, [replace(label, case=case)])
    bring_up_to_date(store)
    forecasts.resolve(store)
    assert dict(sql(STATES))["mine"] == state


def test_the_site_shows_every_sealed_forecast_and_a_change_to_it_is_found(
    server, sites, home, cloudir, sql
):
    def tiles():
        writer.write(home)
        page = (home / "site/forecasts.html").read_text()
        return [int(count) for count in re.findall(r"<strong>(\d+)</strong> <span>", page)][:5]

    forecast.fn()
    assert tiles() == [2, 0, 2, 0, 0]
    [report], path = sites.reports, home / "site/forecasts/open-1.html"
    page = path.read_text()
    [(read,)] = sql("SELECT report FROM incidents")
    assert all(text in page for text in (report.title, escape(read), "../seals/000001.json"))
    assert cloudir("forecast", "verify", home / "site").code == 0
    for old, new in (("Guess 9", "Clock drift"), (">mine<", ">yours<"), ("card case", "card")):
        path.write_text(page.replace(old, new))
        assert cloudir("forecast", "verify", home / "site").code == 1
    sites.today += timedelta(days=61)
    crawl.fn()
    assert tiles() == [2, 0, 0, 0, 2]

"""A model writes the cases of one import."""

import csv
import io

import pytest

from cloudir.store.appends import append_labels
from tests.support.accounts import CAUSE, FIX, SUMMARY, TITLE, typed
from tests.support.chat_server import ChatServer
from tests.support.labeller import DRAFT, SEEN, writing

ITEMS = "SELECT task, tier, input, reference FROM items ORDER BY task DESC"
WRITTEN = [(task, "model", SEEN, DRAFT[task]["text"]) for task in ("root_cause", "mitigation")]


@pytest.fixture
def server(configure):
    with ChatServer(writing()) as running:
        configure(f"{running.entry('reader')}prices = {{ input = 100, output = 100 }}")
        configure(running.entry("stranger"))
        configure(running.entry("nightly"))
        configure('[sources.ours]\nallow_models = ["reader", "nightly"]')
        yield running


@pytest.fixture
def run(cloudir, tmp_path):
    path = tmp_path / "uploads.md"
    path.write_text(f"# {TITLE}\n## Summary\n{SUMMARY}\n## Root cause\n{CAUSE}\n## Fix\n{FIX}")
    return lambda *flags, path=path: cloudir("import", "reports", path, "--source", "ours", *flags)


def test_a_dry_run_shows_the_cases_and_their_cost_and_the_import_pays_nothing(server, run, sql):
    shown = run("--labeller", "reader", "--dry-run", "--format", "csv")
    [row] = csv.DictReader(io.StringIO(shown.out))
    assert (row["input"], row["findings"]) == (SEEN, "metrics: Uploads took over a minute.")
    assert "have cost $0.02 in all (2 calls" in shown.err
    assert sql("FROM incidents") == []
    assert run("--labeller", "reader").code == 0
    assert sql(ITEMS) == WRITTEN
    assert len(server.requests) == 2


def test_show_gives_the_findings(server, run, cloudir):
    run("--labeller", "reader")
    assert "Finding 1 (metrics): Uploads took over a minute." in cloudir("show", "uploads").out


def test_only_the_flag_makes_a_dry_run_ask(server, run, configure):
    configure('[labelling]\nlabeller = "nightly"')
    assert run("--dry-run").code == 0
    assert server.requests == []


def test_the_nightly_labeller_leaves_what_an_import_had_written(server, run, configure, sql):
    configure('[labelling]\nlabeller = "nightly"')
    run("--labeller", "reader")
    run()
    assert sql("SELECT author FROM labels") == [("reader",)]


@pytest.mark.parametrize("is_imported", [False, True])
def test_removing_the_source_deletes_a_dry_runs_replies(server, run, cloudir, home, is_imported):
    run("--labeller", "reader", "--dry-run")
    if is_imported:
        run()
    assert cloudir("sources", "remove", "ours", "--yes").code == 0
    files = [path for path in home.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"thumbnail proxy" in path.read_bytes()] == []


def test_a_labeller_that_may_not_read_the_source_is_refused_with_the_line(server, run, home):
    refused = run("--labeller", "stranger")
    assert refused.code == 2
    assert 'allow_models = ["reader", "nightly", "stranger"]' in refused.err
    assert not (home / "store").exists()


def test_a_tables_answers_go_with_the_models_symptoms(server, run, sql, tmp_path):
    table = tmp_path / "incidents.csv"
    table.write_text(f'title,summary,root cause\n{TITLE},"{SUMMARY} {FIX}",{CAUSE}\n')
    run("--labeller", "reader", path=table)
    assert sql(ITEMS) == [("root_cause", "single", SEEN, CAUSE), WRITTEN[1]]


@pytest.mark.parametrize("flags", [(), ("--dry-run",)])
def test_a_refused_report_is_named_by_the_import_and_not_by_its_flow(server, run, caplog, flags):
    server.respond = writing(DRAFT | {"speaks_to_model": True})
    run("--labeller", "reader", *flags)
    naming = [each.name for each in caplog.records if "uploads: the report" in each.getMessage()]
    assert naming == ["cloudir.importing.storage"]


def test_a_table_that_is_imported_again_does_not_outdo_an_annotator(
    home, run, store, sql, tmp_path
):
    table = tmp_path / "incidents.csv"
    table.write_text(f'id,title,summary,root cause\none,{TITLE},"{SUMMARY}",{CAUSE}\n')
    run(path=table)
    with store.transaction() as session:
        # As stored by a version that gave the same row another label.
        session.connection.execute(
            "UPDATE internal.labels SET label_id = 'old' WHERE tier = 'single'"
        )
        append_labels(
            session, [typed("ours", "one", symptoms=SEEN, root_cause="A lapsed certificate.")]
        )
    run(path=table)
    assert sql("SELECT author FROM labels") == [("tester",)]


def test_nor_does_a_sheet_whose_failure_type_is_now_guessed_otherwise(
    home, run, store, sql, tmp_path, monkeypatch
):
    (sheet := tmp_path / "sheet.csv").write_text(
        f'incident_id,title,input,root_cause,mitigation\none,{TITLE},"{SUMMARY}",{CAUSE},\n'
    )
    run(path=sheet)
    with store.transaction() as session:
        append_labels(session, [typed("ours", "one", symptoms=SEEN, root_cause="It had lapsed.")])
    monkeypatch.setattr("cloudir.importing.sheets.failure_type", lambda _: "cascading_failure")
    run(path=sheet)
    assert sql("SELECT author FROM labels") == [("tester",)]


def test_a_reply_stays_until_each_source_with_that_report_is_removed(
    server, run, cloudir, configure, tmp_path
):
    configure('[sources.theirs]\nallow_models = ["reader"]')
    again = "import", "reports", tmp_path / "uploads.md", "--source", "theirs"
    run("--labeller", "reader", "--dry-run")
    bought = len(server.requests)
    assert cloudir(*again, "--labeller", "reader", "--dry-run").code == 0
    assert cloudir("sources", "remove", "ours", "--yes").code == 0
    assert cloudir(*again, "--labeller", "reader", "--dry-run").code == 0
    assert len(server.requests) == bought > 0

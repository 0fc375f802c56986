"""A private source is shown only to the annotators whom it names."""

import re
import tomllib

from cloudir.store.engine import run
from cloudir.store.files import job_lock
from tests.support.annotating import CAUSE, SOURCE, SUMMARY, add_report, publish


def make_private(store):
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET private = true")
    publish(store)


def subject_of(seat):
    return re.search(r'data-value="([^"]+)"', seat.client.get("/history").text)[1]


def test_only_those_who_are_named_are_queued_its_reports(one_report, store, open_lab):
    make_private(store)
    settings = store.home / "cloudir.toml"
    settings.write_text(f'[sources.{SOURCE}]\nallow_annotators = ["Annotator-A"]\n')
    lab = open_lab()
    a, b = lab.seats("ab")
    assert b.open() is None
    assert lab.app.state.assignments.waiting("annotate", "annotator-b") == 0
    assert a.label() == "first"
    reply = b.client.post("/api/reopen/annotate", json={"subject": subject_of(a)})
    assert reply.status_code == 409
    assert b.open() is None


def test_a_person_who_is_no_longer_named_sees_nothing_of_their_work(lab, store):
    add_report(store, "second", day=0)
    publish(store)
    lab.file()
    a, b = lab.seats("ab")
    a.label(summary=SUMMARY, root_cause=CAUSE)
    lab.file()
    while b.open():
        b.label()
    lab.file()
    subject = subject_of(a)
    assert a.open("adjudicate") == "first"
    assert a.open() == "second"
    a.send("draft", a.marked(summary=SUMMARY)).raise_for_status()
    assert SOURCE in a.client.get("/agreement").text

    make_private(store)
    lab.file()
    for page in "annotate", "adjudicate", "history", "agreement":
        assert not re.search(f"Uploads|{SOURCE}", a.client.get(f"/{page}").text), page
    for action in "draft", "label", "skip":
        assert a.send(action, a.marked(root_cause=CAUSE)).status_code == 409
    assert a.client.post("/api/reopen/annotate", json={"subject": subject}).status_code == 409


def test_its_answers_and_verdicts_are_withheld_too(evaluated, store, open_lab):
    lab = open_lab(review_models='["constant"]')
    [a] = lab.seats("a")
    a.open("review")
    a.send("verdict", {"verdict": "no_answer"}).raise_for_status()
    lab.file()
    subject = subject_of(a)

    make_private(store)
    lab.file()
    assert a.open("review") is None
    assert subject not in a.client.get("/history").text
    assert a.client.post("/api/reopen/review", json={"subject": subject}).status_code == 409


def test_adding_an_annotator_gives_the_lines_that_let_them_in(one_report, store, cloudir):
    make_private(store)
    settings = store.home / "cloudir.toml"
    settings.write_text(f'[sources.{SOURCE}]\nallow_annotators = ["annotator-a"]\n')
    lines = cloudir("annotator", "add", "Annotator É").err.partition("again:\n")[2]
    allowed = tomllib.loads(lines)["sources"][SOURCE]["allow_annotators"]
    assert allowed == ["annotator-a", "Annotator É"]
    settings.write_text(lines)
    assert "private" not in cloudir("annotator", "add", "Annotator É").err


def test_the_app_says_at_its_start_who_is_left_out(lab, store, configure, caplog):
    lab.seats("a")
    make_private(store)
    type(lab)(configure())
    assert 'allow_annotators = ["annotator-a"]' in caplog.text


def test_a_source_is_not_removed_while_the_app_runs(lab, store, cloudir, sql):
    lab.seats("a")[0].open()
    make_private(store)
    with job_lock(store.home, "serve"):
        result = cloudir("sources", "remove", SOURCE, "--yes")
    assert result.code == 1
    assert "cloudir serve is running" in result.err
    assert sql("SELECT count(*) FROM incidents") == [(1,)]

    assert cloudir("sources", "remove", SOURCE, "--yes").code == 0
    assert list(store.home.glob("store/desk/*")) == []

import json

import pytest

from cloudir.records import text_hash
from tests.support.annotating import OTHER, SUMMARY, add_report, publish


def is_spot_checked(name):
    return int(text_hash(f"screened/{name}")[:8], 16) % 20 == 0


def test_what_helps_most_comes_first(one_report, store, open_lab, sql):
    names = [f"quiet-{number}" for number in range(100)]
    checked, passed = next(filter(is_spot_checked, names)), next(iter(names))
    assert not is_spot_checked(passed)
    lab = open_lab()
    lab.seats("a")[0].label()
    lab.file()
    for name in checked, passed:
        add_report(store, name, day=9, marked={"summary": SUMMARY})
    add_report(store, "newest", day=8)
    add_report(store, "unsure", confidence=0.2)
    add_report(store, "leaky")
    publish(store)
    with store.transaction() as session:
        leaky = "SELECT label_id FROM internal.labels WHERE incident_id = 'leaky'"
        hold = f"UPDATE internal.proposals SET outcome = 'held' WHERE label_id IN ({leaky})"
        session.connection.execute(hold).fetchall()
    assert sql("SELECT incident_id, reason FROM annotation_queue ORDER BY position") == [
        ("leaky", "held"),
        ("unsure", "doubtful"),
        ("first", "second_opinion"),
        ("newest", "new"),
        (checked, "screened_out"),
    ]

    with store.transaction() as session:
        done = "SELECT * REPLACE (range::TEXT AS subject) FROM internal.annotations, range(19)"
        copy = f"INSERT INTO internal.annotations SELECT * EXCLUDE (range) FROM ({done})"
        session.connection.execute(copy).fetchall()
    assert sql("SELECT reason FROM annotation_queue WHERE position = 1") == [("screened_out",)]


def test_a_lease_keeps_others_off_and_a_skip_passes_it_on_for_good(lab):
    a, b = lab.seats("ab")
    assert [a.open(), b.open(), a.open()] == ["first", None, "first"]
    a.send("skip")
    assert a.open() is None
    lab.file()
    assert [a.open(), b.open()] == [None, "first"]


def test_an_expired_lease_frees_the_incident_and_loses_no_work(one_report, open_lab, sql):
    lab = open_lab(lease_minutes=1e-9)
    a, b = lab.seats("ab")
    a.open()
    work = a.marked(impact=SUMMARY)
    a.send("draft", work)
    assert b.open() == "first"
    a.open()
    assert "Your lease ran out" in a.html
    assert a.state["work"]["spans"] == work["spans"]
    assert "Your lease ran out" in a.send("label", work).json()["warning"]
    lab.file()
    assert sql("SELECT author, impact FROM labels") == [("annotator-a", SUMMARY)]


def test_a_submission_can_be_taken_back_until_it_is_filed(one_report, open_lab, sql):
    lab = open_lab(undo_seconds=30)
    [a] = lab.seats("a")
    a.label(impact=SUMMARY)
    lab.file()
    assert a.client.post("/api/undo/annotate", json={}).status_code == 200
    assert a.open() == "first"
    assert a.state["work"]["spans"] == a.marked(impact=SUMMARY)["spans"]
    a.label(diagnosis=SUMMARY)
    lab.file(closing=True)
    assert "nothing to undo" in a.client.post("/api/undo/annotate", json={}).json()["message"]
    assert sql("SELECT impact, diagnosis FROM labels") == [(None, SUMMARY)]


@pytest.mark.parametrize("action", ["draft", "label", "skip"])
def test_a_request_that_names_no_draft_replaces_none(lab, action):
    [a] = lab.seats("a")
    a.open()
    draft = a.marked(summary=SUMMARY)
    a.send("draft", draft).raise_for_status()
    reply = a.client.post(f"/api/assignments/{a.assignment}/{action}", json={})
    assert reply.is_client_error
    a.open()
    assert a.state["work"]["spans"] == draft["spans"]


@pytest.mark.parametrize("state", ["submitted", "open"])
def test_what_an_earlier_version_left_unstored_is_kept(lab, home, configure, sql, state):
    lab.seats("a")[0].label(summary=SUMMARY, root_cause=OTHER)
    [path] = home.glob("store/desk/*.json")
    fields = json.loads(path.read_text()) | {"state": state, "stamp": ""}
    fields["job"] = fields.pop("activity")
    fields["case"]["automatic"] = fields["case"].pop("suggestion")["work"]
    del fields["work"]["typed"], fields["case"]["automatic"]["typed"], fields["case"]["own"]
    path.write_text(json.dumps(fields))
    upgraded = type(lab)(configure())
    if state == "open":
        upgraded.seats("a")[0].label()
    upgraded.file()
    assert sql("SELECT annotator FROM internal.annotations") == [("annotator-a",)]
    assert sql("SELECT tier, reference FROM items") == [("single", OTHER)]

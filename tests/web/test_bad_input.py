import os
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from cloudir.annotation import assignments
from cloudir.settings import load_settings
from cloudir.web.app import create_app
from tests.support.annotating import CAUSE, SUMMARY, Seat, serving

SERVE = """
import socket, sys, uvicorn
from cloudir.settings import load_settings
from cloudir.web.app import create_app
server = uvicorn.Server(uvicorn.Config(create_app(load_settings()), log_config=None))
server.run([socket.socket(fileno=int(sys.argv[1]))])
"""
PEOPLES = "SELECT author, root_cause FROM internal.labels WHERE tier <> 'auto'"


def test_work_that_does_not_fit_is_refused_in_words_and_the_draft_stays(lab):
    [a] = lab.seats("a")
    a.open()
    draft = a.marked(impact=SUMMARY)
    a.send("draft", draft)
    for action, body, words in [
        ("label", {"spans": [{"field": "impact", "start": 5, "end": 9999}]}, "not inside"),
        ("label", {"spans": [{"field": "impact", "start": -1, "end": 3}]}, "not inside"),
        ("draft", {"spans": [{"field": "impact", "start": 7, "end": 3}]}, "not inside"),
        ("label", {"spans": [{"field": "blame", "start": 0, "end": 3}]}, "spans.0.field"),
        ("label", {"ended_at": "2020-01-01T00:00Z"}, "end before it starts"),
        ("label", {"started_at": "2026-03-02T09:00"}, "timezone"),
        ("label", {"started_at": "0001-01-01T00:00+09:00"}, "started_at: the year must be from"),
        ("label", {"excluded": "  "}, "excluded"),
        ("draft", {"typed": {"symptoms": "A bell \a rings"}}, "U+0007"),
        ("draft", {"typed": {"findings": [{"topic": "gossip", "text": "Hm."}]}}, "0.topic"),
        ("label", {"typed": {"symptoms": "Slow. " * 131}}, "Shorten it to 130"),
        ("label", {"typed": {"mitigation": "Wait. " * 101}}, "Shorten it to 100"),
        ("label", {"typed": {"findings": [{"topic": "logs", "text": "Hm. " * 61}]}}, "too long"),
        ("label", {"typed": {"findings": [{"topic": "logs", "text": "Hm."}] * 11}}, "Keep 10"),
        (
            "label",
            {"typed": {"symptoms": "DISKS filled!", "root_cause": "disks filled."}},
            "hold",
        ),
        ("verdict", {"verdict": "no_answer"}, "Reload"),
    ]:
        reply = a.send(action, body)
        assert (reply.status_code, words in reply.json()["message"]) == (422, True), reply.text
    assert a.send("label", {"excluded": "x" * 1_000_000}).status_code == 413
    a.open()
    assert a.state["work"]["spans"] == draft["spans"]


def test_a_double_submit_is_stored_once_and_a_stale_page_is_told_so(lab, sql):
    a, b = lab.seats("ab")
    a.label()
    assert "stored once" in a.send("label", a.state["work"]).json()["warning"]
    replies = [a.send("label", a.marked(impact=SUMMARY)), a.send("draft"), a.send("skip")]
    lab.file()
    replies.append(a.send("label", a.state["work"]))
    b.open()
    a.assignment = b.assignment
    replies.append(a.send("label"))
    assert {(each.status_code, "out of date" in each.text) for each in replies} == {(409, True)}
    assert sql(PEOPLES) == [("annotator-a", CAUSE)]


def test_an_interrupted_save_is_repeated_and_stores_nothing_twice(lab, monkeypatch, sql):
    a, b = lab.seats("ab")
    a.label()
    lab.file()
    b.label()
    with monkeypatch.context() as patch:
        patch.setattr(assignments, "bring_up_to_date", lambda store: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            lab.file()
    lab.file()
    assert len(sql(PEOPLES)) == 3
    assert sql("SELECT DISTINCT tier FROM items") == [("consensus",)]
    assert sql("SELECT DISTINCT annotations, incidents FROM agreement") == [(2, 1)]


def test_an_acknowledged_submission_survives_kill_9(one_report, store, configure, sql):
    configure("[annotation]\nblank_share = 0\nundo_seconds = 30")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-c", SERVE, str(listener.fileno())]
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
                    Seat(client, store, "annotator-a").label()
            finally:
                os.kill(server.pid, signal.SIGKILL)
    assert sql(PEOPLES) == []
    with serving(create_app(load_settings())):
        pass
    assert sql(PEOPLES) == [("annotator-a", CAUSE)]


def test_a_person_can_work_while_a_crawl_holds_the_store(lab, store):
    [a] = lab.seats("a")
    with store.transaction(), store.vault():
        assert a.label() == "first"

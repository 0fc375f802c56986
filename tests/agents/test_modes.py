"""The modes evidence and agent, and their neighbours."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from cloudir.evaluation import forecasts
from cloudir.evaluation.cost_estimate import estimate_costs
from cloudir.evaluation.investigation import step_in
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.prompt_config import PromptConfig
from cloudir.evaluation.questions import Planner
from cloudir.flows.asking import ask_models
from cloudir.publishing import storage
from cloudir.publishing.release import Release
from cloudir.settings.models import BASELINES
from cloudir.tasks.predict import Asking
from tests.support.agents import ANSWER, FINDINGS, investigate, turn_of
from tests.support.batch_server import BatchServer
from tests.support.chat_server import ChatServer, choice
from tests.support.cluster import two_workers
from tests.support.postmortems import add_postmortems, incident_ids

ANSWERS = "SELECT text FROM predictions WHERE model = 'mine' AND mode = 'agent'"
ALLOWED = '[sources.hush]\nallow_models = ["mine"]'
PRICES = "prices = { input = 1000, output = 1000 }"


def searched(sql):
    """What each item's search gave, oldest item first."""
    query = "SELECT result FROM turns JOIN items USING (item_id) WHERE step = 'search'"
    return [result for (result,) in sql(f"{query} ORDER BY started_at")]


def said(server):
    return [json.dumps(body["messages"]) for body in server.requests]


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ("LOOK: logs", ("look", "logs")),
        ("I wonder.\n\n**look:** `Logs`.\n", ("look", "Logs")),
        ("```text\nLOOK: logs\n```", ("look", "logs")),
        ("> 1. __Search__ : “disk full”", ("search", "disk full")),
        ("### LOOK: <alerts>\r\n", ("look", "alerts")),
        ("LOOK: logs\nIt was the disk.", None),
        ("The outlook: poor", None),
        ("Search was down: its index was lost.", None),
        ("", None),
    ],
)
def test_a_step_is_read_from_the_last_line(reply, step):
    assert step_in(reply) == step


def test_the_modes_run_only_when_named(server, configure, ask, sql):
    configure('modes = ["zero-shot"]')
    ask(None)
    assert sql("SELECT DISTINCT mode FROM predictions") == [("zero-shot",)]
    ask("evidence")
    assert len(server.requests) == 5 + 2
    assert all(each.text in said(server)[-1] for each in FINDINGS)


def test_an_agent_looks_searches_and_answers_once(server, ask, sql):
    assert ask() == ask() == []
    assert len(server.requests) == 2 * 4
    assert sql(ANSWERS) == [(ANSWER,)] * 2
    assert sql("SELECT DISTINCT turn, argument, result FROM turns WHERE turn <> 2 ORDER BY 1") == [
        (1, "Logs", "Handshakes were refused.\n\nSteps left: 2."),
        (3, "logs", f"{FINDINGS[2].text}\n\nThat was your last step. Now give your answer."),
        (4, ANSWER, None),
    ]


def test_an_unknown_topic_costs_a_step_and_one_step_too_many_is_refused_once(server, ask, sql):
    server.respond = lambda body: [choice("LOOK: weather" if turn_of(body) else "LOOK: alerts")]
    ask(limit=1)
    results = [result for (result,) in sql("SELECT result FROM turns ORDER BY turn")]
    assert results[0] == "None recorded under alerts.\n\nSteps left: 2."
    assert "changes, alerts, metrics, logs, dependencies, attempts" in results[1]
    assert results[3:] == ["No steps are left. Give your answer now.", None]


def test_search_gives_only_what_was_over_and_no_other_sources_private_text(
    server, configure, ask, sql
):
    ask()
    assert "hush" not in str(said(server)).lower()
    settings = configure(ALLOWED)
    ask()
    marks = ("block list", "spam filter", "queue was stuck", "hushbug")
    assert [[mark for mark in marks if mark in result] for result in searched(sql)] == [
        ["block list", "hushbug"],
        ["block list"],
        ["block list", "spam filter", "queue was stuck"],
    ]
    plan = Planner(settings, ItemFilter(mode="agent", sources=("acme",))).plan("mine")
    assert b"hush" not in pickle.dumps([each.request for each in plan.questions]).lower()


def test_a_slow_item_holds_up_no_other(server, ask):
    ended = threading.Event()

    def respond(body):
        if "Chat" in body["messages"][0]["content"]:
            return investigate(body) if ended.wait(30) else (400, {})
        if turn_of(body) == 3:
            ended.set()
        return investigate(body)

    server.respond = respond
    assert ask() == []


def test_items_with_the_same_symptoms_share_turns_until_they_differ(server, store, ask, sql):
    twin = {[*zip(incident_ids("acme", "test"), range(3), strict=False)][2][0]: (
        70, "Customers could not sign in.", "Another cause."
    )}  # fmt: skip
    add_postmortems(store, "acme", twin, findings=FINDINGS[::-1])
    ask()
    assert len(sql(ANSWERS)) == 3
    assert len(set(said(server))) == len(server.requests) == 3 * 4 - 1


@pytest.mark.slow
def test_a_kill_at_each_turn_buys_nothing_twice(server, sql, ask):
    killed_at, answered = set(), []

    def respond(body):
        if turn_of(body) not in killed_at:
            killed_at.add(turn_of(body))
            return os.kill(run.pid, signal.SIGKILL)
        answered.append(turn_of(body))
        return investigate(body)

    server.respond = respond
    command = [sys.executable, "-m", "cloudir", "evaluate", "--mode", "agent", "--limit", "1"]
    for _ in range(4):
        run = subprocess.Popen([*command, "--source", "acme"])
        assert run.wait(300) == -signal.SIGKILL
    assert ask(limit=1) == []
    assert answered == [0, 1, 2, 3]
    assert sql(ANSWERS) == [(ANSWER,)]


def test_an_item_starts_only_if_the_budget_covers_all_its_turns(server, configure, ask, sql):
    settings = configure(PRICES)
    [most] = estimate_costs(settings, ["mine"], ItemFilter(mode="agent", limit=1))
    assert (most.requests, most.calls) == (1, 5)
    configure(f"[evaluation]\nbudget = {most.most_dollars + 0.2}")
    assert [problem.kind for problem in ask()] == ["budget"]
    assert len(server.requests) == 4
    assert ask() == []
    assert len(sql(ANSWERS)) == 2


def test_the_floors_of_these_modes_make_no_forecasts(server, configure):
    settings = configure('modes = ["agent"]\n[models.last-change]')
    asking = Asking(forecasts.ForecastPlanner(settings))
    ask_models(asking, forecasts.models_to_ask(settings, None))
    assert asking.plans.keys() == {"mine", *BASELINES}


def test_each_turn_can_be_a_batch(cases, configure, ask, sql):
    with BatchServer() as server:
        server.respond = investigate
        server.play()
        configure(server.entry("mine") + "batch = true")
        assert ask(wait=True) == []
    assert sql(ANSWERS) == [(ANSWER,)] * 2
    assert server.billed
    assert len(server.billed) + len(server.requests) == 2 * 4


def test_agents_with_other_steps_share_no_board(server, configure, ask, sql):
    configure(server.entry("other"))
    ask(name="other")
    configure("[evaluation]\nsteps = 4")
    ask(limit=1)
    assert sql("SELECT model FROM predictions") == [("mine",)]


def test_a_release_keeps_its_steps_and_its_past(server, configure, cloudir, ask, sql):
    assert cloudir("release", "create", "first").code == 0
    configure("[evaluation]\nsteps = 1")
    ask(release="first")
    assert sql("SELECT release, max(turn) FROM turns GROUP BY ALL") == [("first", 4)]
    assert ["queue was stuck" in result for result in searched(sql)] == [False, True]


def test_a_release_that_froze_no_steps_keeps_its_hash(server, store, cloudir, ask, sql, tmp_path):
    cloudir("release", "create", "new")
    with store.transaction() as session:
        new = storage.load(session, "new")
        asking = {k: v for k, v in new.asking.items() if k not in ("investigation", "ended")}
        old = Release("old", new.created_at, new.items, asking, new.scoring)
        storage.save(session, old, imported=False)
    store.publish()
    cloudir("export", tmp_path / "out", "--release", "old")
    assert cloudir("import", "release", tmp_path / "out", "--name", "again").code == 0
    assert sql("SELECT content_hash FROM releases WHERE release = 'again'") == [(old.content_hash,)]
    assert PromptConfig(**asking).investigation.steps == 3
    assert ask(release="again") == []
    assert len(server.requests) == 2 * 4


def test_removing_a_source_takes_its_turns_and_leaves_the_others(
    server, configure, cloudir, ask, store, sql
):
    configure(ALLOWED)
    ask(), ask("evidence")
    assert cloudir("sources", "remove", "hush", "--yes").code == 0
    assert not re.search(b"hush(ledger|bug|pager)", store.live_path.read_bytes())
    kept = "SELECT count(*) FROM internal.turns JOIN internal.answers ON call = answers.request"
    assert sql(kept) == sql("SELECT count(*) FROM internal.turns") == [(2 * 4,)]
    assert sql("SELECT count(*) FROM internal.briefings") == [(2 + 2,)]


@pytest.mark.parametrize(("asked", "state"), [(("acme",), "in_progress"), ((), "cancelling")])
def test_a_removal_cancels_only_its_own_agents_turn(cases, configure, cloudir, ask, asked, state):
    with BatchServer() as server:
        server.respond = investigate
        configure(f"{server.entry('mine')}batch = true\n{ALLOWED}")
        ask(sources=asked)
        [*_, batch] = server.batches.values()
        batch["status"] = "in_progress"
        assert cloudir("sources", "remove", "hush", "--yes").code == 0
        assert batch["status"] == state


@pytest.mark.one_metric
def test_the_judge_sees_what_the_answerer_was_told(server, configure, cloudir, sql):
    def rule(body):
        told = json.loads(body["messages"][-1]["content"])["incident"]
        seen = sum(each.text in told for each in FINDINGS)
        verdict = "correct_precise" if seen else "hallucination"
        return [choice(json.dumps({"reason": f"Saw {seen}.", "verdict": verdict}))]

    configure('modes = ["zero-shot", "evidence", "agent"]')
    configure("[models.nearest-incident]\nenabled = false")
    with ChatServer(rule) as judge:
        configure(judge.entry("arbiter") + "enabled = false\nprices = { input = 1, output = 1 }")
        run = cloudir("evaluate", "--source", "acme", "--split", "test", "--judge", "arbiter")
    assert run.code == 0, run.err
    assert Counter(sql("SELECT mode, reason FROM verdicts WHERE model = 'mine'")) == {
        ("zero-shot", "Saw 0."): 2,
        ("agent", "Saw 2."): 2,
        ("evidence", "Saw 3."): 2,
    }
    scores = "SELECT DISTINCT mode, top1 FROM scores WHERE model = 'mine' AND metric = 'judge'"
    assert sorted(sql(scores)) == [("agent", 100), ("evidence", 100), ("zero-shot", 0)]


@pytest.mark.slow
def test_an_agent_runs_on_a_worker(server, configure, recorded, ask, sql, tmp_path):
    with two_workers(tmp_path, gpus=(0,)) as (address, _):
        configure(f'[operations]\ndask_scheduler = "{address}"')
        assert ask() == []
    assert (len(sql(ANSWERS)), len(server.requests)) == (2, 2 * 4)

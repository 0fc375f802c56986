"""The Batch API in each of its states, through the real SDK."""

import os
import signal
import subprocess
import sys

import pytest

from cloudir.evaluation.model_check import check_model
from cloudir.models import batches
from cloudir.settings import load_settings
from tests.support.batch_server import BatchServer
from tests.support.chat_server import choice, error, guesses

pytestmark = pytest.mark.usefixtures("acme")
ANSWERED = "SELECT count(*) FILTER (rank = 1), count(*) FROM predictions"
OPEN = "SELECT requests FROM internal.batches WHERE closed_at IS NULL"


@pytest.fixture
def server(configure, monkeypatch):
    monkeypatch.setattr(batches, "_FIRST_PAUSE", 0.001)
    with BatchServer() as batch_server:
        configure(batch_server.entry("mine") + "batch = true\nprices = { input = 0, output = 100 }")
        yield batch_server


def test_one_run_submits_and_a_later_one_collects_at_half_the_price(server, ask, sql):
    assert ask() == ask() == []
    assert (len(server.requests), len(server.batches), sql(OPEN)) == (1, 1, [(8,)])
    server.end()
    assert ask() == ask() == []
    assert (sql(ANSWERED), sql(OPEN), len(server.batches)) == ([(9, 90)], [], 1)
    assert sql("SELECT DISTINCT text FROM predictions WHERE rank = 1") == [("Guess 9",)]
    assert sql("SELECT round(dollars, 6) FROM costs") == [(0.01 + 8 * 0.005,)]


def test_status_shows_a_batch_while_it_is_open(server, store, ask, cloudir):
    def shown():
        ask()
        store.publish()
        return "batch_0 is validating: 8 requests" in cloudir("status", "--format", "json").out

    assert shown()
    server.end()
    assert not shown()


def test_waiting_goes_through_every_state_and_answers_find_their_items(server, ask, sql):
    server.respond = lambda body: [choice(body["messages"][0]["content"])] * body["n"]
    server.play("validating", "in_progress", "finalizing", "cancelling")
    assert ask(wait=True) == []
    own = "SELECT count(*) FROM predictions JOIN items USING (item_id) WHERE contains(text, input)"
    assert sql(own) == [(90,)]


def test_a_batch_is_written_as_the_direct_call_found_that_it_must_be(server, ask, sql):
    def picky(body):
        return error(400, "No logprobs.") if "logprobs" in body else guesses(body)[:4]

    server.respond = picky
    server.play()
    assert ask(wait=True) == []
    assert sql(ANSWERED) == [(9, 90)]
    assert [body["n"] for body in server.billed[:3]] == [4, 4, 2]
    assert len({body.get("seed") for body in server.billed[:3]}) == 3


@pytest.mark.parametrize("state", ["expired", "cancelled"])
def test_an_unfinished_batch_keeps_what_was_answered(server, configure, ask, sql, state):
    configure("samples_per_request = 8")
    ask()
    server.end(state, answered=5)  # two requests, and eight answers of a third
    [problem] = ask(wait=False)
    assert (problem.failed, f"{state}, with 2 of 8" in problem.message) == (False, True)
    server.end()
    assert ask() == []
    assert sql(ANSWERED) == [(9, 90)]
    assert sum(body["n"] for body in server.requests + server.billed) == 90


def test_a_failed_line_is_pending_again_unless_its_prompt_will_never_pass(server, ask, sql):
    ask()
    replies = [error(500, "Oops"), error(400, "Blocked.", code="content_filter")]
    server.respond = lambda body: replies.pop() if replies else guesses(body)
    server.end()
    [problem] = ask()
    assert (problem.failed, "7 of 8" in problem.message) == (False, True)
    assert (sql(ANSWERED), len(server.requests)) == ([(9, 81)], 2)


def test_a_completed_batch_of_only_errors_is_a_failure(server, ask, sql):
    ask()
    server.respond = lambda body: error(429, "Pay.", code="insufficient_quota")
    server.end()
    collected, submitted = ask()
    assert collected.failed
    assert "no credit" in collected.message
    assert "no credit" in submitted.message
    assert sql(OPEN) == []


def test_a_batch_too_large_for_the_accounts_queue_is_followed_by_a_smaller(server, ask, sql):
    ask()
    server.end("failed", code="token_limit_exceeded")
    [problem] = ask()
    assert (problem.failed, "half as large" in problem.message, sql(OPEN)) == (True, True, [(4,)])


def test_a_batch_counts_in_full_against_the_run_that_submits_it(server, configure, ask, sql):
    configure("[evaluation]\nbudget = 0.35")  # the direct call costs $0.01, the others up to $0.10
    [problem] = ask()
    assert (problem.kind, sql(OPEN)) == ("budget", [(3,)])
    server.end()
    ask()
    assert sql(OPEN) == [(3,)]


def test_an_open_batch_is_collected_though_batch_was_turned_off(server, home, ask, sql):
    ask()
    (home / "cloudir.toml").write_text(server.entry("mine"))
    assert ask() == []
    server.end()
    assert (ask(), sql(ANSWERED), len(server.requests)) == ([], [(9, 90)], 1)


def test_an_open_batch_follows_a_model_that_is_renamed(server, home, ask, sql):
    ask()
    renamed = server.entry("mine").replace("models.mine", "models.ours")
    (home / "cloudir.toml").write_text(f"{renamed}batch = true")
    server.end()
    assert (ask("ours"), sql(OPEN), len(server.batches)) == ([], [], 1)


def test_a_batch_that_the_server_does_not_know_is_given_a_week(server, store, ask, sql):
    ask()
    server.batches.clear()
    [problem] = ask()
    assert ("does not know" in problem.message, server.batches) == (True, {})
    with store.transaction() as session:
        session.connection.execute("UPDATE internal.batches SET created_at = '2020-01-01'")
    ask()
    assert sql(OPEN) == [(7,)]


def test_a_check_and_a_judge_do_not_wait_for_a_batch(server):
    _, replies = check_model(load_settings(), "mine")
    assert len(replies[-1].answers) == 10
    assert not server.files


@pytest.mark.parametrize("is_made", [True, False])
def test_a_creation_whose_reply_is_lost_makes_one_batch(server, ask, sql, is_made):
    def around(step, reply):
        made = reply() if is_made or step != "create" else None
        return error(502, "Bad gateway") if step == "create" else made

    server.around = around
    assert len(ask()) == (0 if is_made else 1)
    server.play()
    assert ask(wait=True) == []
    assert (sql(ANSWERED), len(server.batches)) == ([(9, 90)], 1)


# Forks one process for each line that it reads, as the imports take longer than all the runs.
RUNS = """
import os, sys
import pyarrow
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.models import batches
from cloudir.settings import load_settings
from cloudir.store.session import Session
from cloudir.evaluation.questions import Planner
from cloudir.tasks.predict import Asking, predict

def die_before_commit(session, name, execute=Session.execute, **parameters):
    execute(session, name, **parameters)
    if name == "batches.close":
        os.kill(os.getpid(), 9)

for line in sys.stdin:
    os.environ["CLOUDIR_HOME"], step = line.split()
    if not os.fork():
        print(os.getpid(), flush=True)
        if step == "store":
            Session.execute = die_before_commit
        settings = load_settings()
        predict(Asking(Planner(settings, ItemFilter(mode="zero-shot")), wait=True), "mine")
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture(scope="module")
def runs():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUNS], text=True, **pipes) as process:
        yield process


@pytest.mark.parametrize(
    ("step", "is_done"),
    [
        ("upload", True),
        ("create", False),
        ("create", True),
        ("retrieve", True),
        ("download", True),
        ("store", True),
    ],
)
def test_a_kill_at_any_step_buys_nothing_twice(server, runs, home, ask, sql, step, is_done):
    server.play()
    playing = server.around

    def around(now, reply):
        if now != step:
            return playing(now, reply)
        if is_done:
            playing(now, reply)
        return os.kill(pid, signal.SIGKILL)

    server.around = around
    print(home, step, file=runs.stdin, flush=True)
    pid = int(runs.stdout.readline())
    assert int(runs.stdout.readline()) == -signal.SIGKILL
    server.play()
    assert ask(wait=True) == []
    bought = [str(body) for body in server.requests + server.billed]
    assert (len(bought), len(set(bought)), len(server.batches)) == (9, 9, 1)
    assert (sql(ANSWERED), sql("SELECT calls FROM costs")) == ([(9, 90)], [(9,)])


def test_a_batchs_answers_say_which_parameter_was_refused(server, ask, sql):
    server.respond = lambda body: (
        error(400, "No temperature.") if "temperature" in body else guesses(body)
    )
    ask()
    server.end()
    ask()
    assert sql("SELECT asked_without, count(*) FROM predictions GROUP BY ALL") == [
        ("temperature", 90)
    ]

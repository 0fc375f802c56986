"""The evaluation flow with several models."""

import signal
import threading
import time
from contextlib import ExitStack

import pytest

from cloudir.errors import PartlyFailedError
from cloudir.flows import asking
from cloudir.flows import evaluate as flows
from cloudir.store.adhoc import ask as query
from tests.support.chat_server import ChatServer, error, guesses

pytestmark = pytest.mark.usefixtures("acme")
ANSWERED = "SELECT model, count(*) FROM predictions WHERE rank = 1 GROUP BY ALL ORDER BY ALL"


@pytest.fixture
def evaluate(configure, monkeypatch):
    """Runs the flow on a server for each `name=(respond, more settings)`."""
    monkeypatch.setattr(flows, "METRICS", ("rouge_l",))
    monkeypatch.setattr(asking, "missing_baselines", lambda *_: {})
    monkeypatch.setattr(asking, "_SECONDS_BETWEEN_LOOKS", 0.1)
    with ExitStack() as running:

        def run(**models):
            for name, (respond, more) in models.items():
                configure(running.enter_context(ChatServer(respond)).entry(name) + more)
            return flows.evaluate.fn(list(models), mode="zero-shot")

        yield run


def test_a_slow_or_failing_model_holds_up_neither_the_others_nor_their_scores(evaluate, home, sql):
    def once_the_quick_is_scored(body):
        for _ in range(300):
            if query(home, "FROM scores WHERE model = 'quick'")[1]:
                return guesses(body)
            time.sleep(0.2)
        return error(401, "It never was.")

    sql("SELECT 1")
    slow, dead = (once_the_quick_is_scored, "concurrency = 1"), (lambda _: error(401, "No."), "")
    with pytest.raises(PartlyFailedError) as failure:
        evaluate(slow=slow, dead=dead, quick=(guesses, ""))
    assert [problem.subject for problem in failure.value.problems] == ["dead"]
    assert sql(ANSWERED) == [("quick", 9), ("slow", 9)]


def test_a_small_budget_takes_the_priced_models_equally_far(evaluate, configure, sql):
    configure("[evaluation]\nbudget = 0.25")
    dear, cheap = (f"prices = {{ input = 0, output = {price} }}" for price in (100, 1))
    problems = evaluate(dear=(guesses, dear), cheap=(guesses, cheap), free=(guesses, ""))
    assert [(each.subject, each.kind) for each in problems] == [
        ("dear", "budget"),
        ("cheap", "budget"),
    ]
    answered = dict(sql(ANSWERED))
    assert (answered["free"], answered["dear"], answered["cheap"] in (5, 6)) == (9, 5, True)


def test_two_names_for_one_model_buy_an_answer_once(evaluate, configure, sql):
    prices = "prices = { input = 1, output = 1 }\n"
    with ChatServer() as server:
        twin = server.entry("mine").replace("models.mine", "models.twin")
        configure(server.entry("mine") + prices + twin + prices)
        assert flows.evaluate.fn(["mine", "twin"], mode="zero-shot") == []
    assert (sql(ANSWERED), len(server.requests)) == ([("mine", 9), ("twin", 9)], 9)


def test_ctrl_c_ends_every_models_calls_and_keeps_what_was_answered(evaluate, sql):
    calls, has_ended = [], threading.Event()

    def stalling(body):
        calls.append(body["model"])
        if calls.count(body["model"]) > 1:
            if len(calls) == 4:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            has_ended.wait(60)
        return guesses(body)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        evaluate(one=(stalling, "concurrency = 1"), two=(stalling, "concurrency = 1"))
    has_ended.set()
    signal.signal(signal.SIGINT, handler)
    assert (sql(ANSWERED), len(calls)) == ([("one", 1), ("two", 1)], 4)

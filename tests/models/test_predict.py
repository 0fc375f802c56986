"""Asking, paying once, and what may be shown to whom."""

import pickle

import pytest

from cloudir.models.budget import Ledger
from cloudir.models.request import Message, Request, Sampling
from cloudir.models.sending import Sender
from cloudir.progress import Progress
from cloudir.tasks.predict import warn_of_other_prompts
from cloudir.tasks.workers import new_run
from tests.support.chat_server import choice, error, guesses
from tests.support.postmortems import add_postmortems

pytestmark = pytest.mark.usefixtures("acme")
SECRET = {"one": (99, "The hushcorp ledger was down.", "A cron job deleted its tables.")}
ANSWERED = "SELECT model, count(*) FROM predictions WHERE rank = 1 GROUP BY ALL ORDER BY ALL"


def test_an_answer_is_bought_once_under_whatever_name_or_price(server, configure, ask, sql):
    assert ask(limit=2) == ask(limit=3) == []
    twin = server.entry("mine").replace("models.mine", "models.twin").replace("openai", "vllm")
    configure(twin + "prices = {input = 9, output = 9}")
    assert ask("twin", limit=3) == []
    assert len(server.requests) == 3
    assert sql(ANSWERED) == [("mine", 3), ("twin", 3)]
    assert sql("SELECT DISTINCT text, sample FROM predictions WHERE rank = 1") == [("Guess 9", 10)]


def test_a_new_reference_needs_no_model_but_a_new_input_is_asked(server, acme, ask, sql):
    ask()
    acme.rewrite("chat", cause="Somebody unplugged the wrong switch.")
    acme.rewrite("mail", summary="No email left the platform all day.")
    assert sql(ANSWERED) == [("mine", 8)]
    ask()
    assert len(server.requests) == 10


def test_results_of_different_prompts_are_never_shown_together(
    server, home, configure, ask, sql, monkeypatch
):
    configure(server.entry("other"))
    before = (home / "cloudir.toml").read_text()
    for name in ("mine", "other", "constant"):
        ask(name, limit=1)
    configure('[evaluation.prompts]\nroot_cause = "Why, $vendor? $$1 $input"')
    ask(limit=1)
    assert server.requests[-1]["messages"][0]["content"].startswith("Why, Acme? $1 Incident")
    assert sql(ANSWERED) == [("constant", 1), ("mine", 1)]
    warnings = []
    monkeypatch.setattr(
        "cloudir.tasks.predict._log.warning", lambda _, names: warnings.append(names)
    )
    warn_of_other_prompts.fn(configure(), "")
    assert warnings == ["other"]
    (home / "cloudir.toml").write_text(before)
    ask(limit=1)
    assert (len(sql(ANSWERED)), len(server.requests)) == (3, 3)


def test_a_request_that_was_half_answered_is_only_topped_up(server, configure, ask, sql):
    configure("samples_per_request = 4")
    server.respond = lambda body: guesses(body) if len(server.requests) == 1 else error(402, "Pay")
    [problem] = ask(limit=1)
    assert (problem.kind, problem.failed, sql(ANSWERED)) == ("model", True, [])
    server.respond = guesses
    assert ask(limit=1) == []
    assert [body["n"] for body in server.requests] == [4, 4, 4, 2]
    assert sql("SELECT calls, completion_tokens FROM costs") == [(3, 100)]


def test_one_budget_covers_all_models_of_a_run_and_buys_the_newest_items(
    server, acme, configure, ask, sql
):
    prices = "prices = { input = 0, output = 100 }\n"
    settings = configure(f"{prices}{server.entry('other')}{prices}[evaluation]\nbudget = 0.215")
    with new_run(settings, "one"):
        [problem], _ = ask(), ask("other")
    assert (problem.kind, problem.failed) == ("budget", False)
    assert "7 of 9 wait" in problem.message
    newest = [("mine", acme.ids["login"]), ("mine", acme.ids["signin"])]
    assert sql("SELECT DISTINCT model, incident_id FROM predictions ORDER BY ALL") == newest
    ask()
    assert sql("SELECT calls, round(dollars, 6) FROM costs") == [(4, 0.04)]


@pytest.mark.parametrize("key", ['api_key_env = "MY_KEY"', 'headers = { api-key = "invented" }'])
def test_a_key_without_prices_is_counted_at_a_high_price(
    server, configure, ask, sql, monkeypatch, key
):
    monkeypatch.setenv("MY_KEY", "invented")
    configure(f"{key}\n[evaluation]\nbudget = 0.19")  # a request may cost $0.16, and costs $0.009
    [problem] = ask()
    assert len(server.requests) == 4
    assert "counted at $15 for a million tokens read and $75 written" in problem.message
    assert sql("SELECT dollars FROM costs") == [(0,)]


def test_lost_calls_use_up_the_budget_of_the_whole_run(server, configure):
    settings = configure("prices = { input = 0, output = 100 }")
    sender = Sender(settings, Ledger(1.1))
    first, second = (
        Request.to(settings.models["mine"], "icl", [Message("user", text)], Sampling())
        for text in ("Why?", "How?")
    )
    server.respond = lambda _: error(504, "The upstream timed out.")
    sender.send("mine", [first])
    [problem] = sender.send("mine", [second])
    assert (problem.kind, len(server.requests)) == ("budget", 5)


@pytest.mark.parametrize("field", ["temperature", "logprobs", "store"])
def test_a_refused_parameter_is_stored_with_the_answers(server, configure, ask, sql, field):
    configure("samples_per_request = 4")
    server.respond = lambda body: error(400, f"No {field}.") if field in body else guesses(body)
    ask(limit=1)
    stored = sql("SELECT asked_without, count(*) FROM predictions GROUP BY ALL")
    assert stored == [("" if field == "store" else field, 10)]


def test_thinking_is_stored_outside_the_snapshot(server, store, home, ask, sql):
    server.respond = lambda body: [choice("DNS", reasoning="pondering")] * body["n"]
    ask(limit=1)
    with store.vault() as session:
        thoughts = session.connection.sql("SELECT thinking FROM internal.thoughts").fetchall()
    assert thoughts == [("pondering",)] * 10
    assert sql("SELECT DISTINCT text FROM predictions") == [("DNS",)]
    assert b"pondering" not in (home / "cloudir.duckdb").read_bytes()


def test_an_overflow_is_asked_again_only_when_the_context_changes(server, configure, ask, sql):
    ask(limit=1)
    server.respond = lambda body: error(400, "maximum context length is 9")
    assert ask(limit=2) == ask(limit=2) == []
    assert sql("SELECT count(*) FROM predictions WHERE outcome = 'too_long'") == [(1,)]
    server.respond = guesses
    configure("context_length = 8000")
    ask(limit=2)
    assert (sql("SELECT DISTINCT outcome FROM predictions"), len(server.requests)) == ([("ok",)], 3)


def test_a_server_that_had_room_for_no_prompt_is_asked_again(server, ask, sql):
    server.respond = lambda body: error(400, "The request exceeds the context size.")
    ask(limit=2)
    server.respond = guesses
    ask(limit=2)
    assert sql("SELECT DISTINCT outcome FROM predictions") == [("ok",)]


def test_progress_counts_answers_and_so_moves_within_an_item(server, configure, ask, monkeypatch):
    counts = []
    monkeypatch.setattr(Progress, "advance", lambda _, count: counts.append(count))
    configure("samples_per_request = 4")
    server.respond = lambda body: guesses(body) if len(server.requests) < 3 else error(402, "Pay")
    ask(limit=1)
    assert sum(counts) == 8


def test_a_retired_model_keeps_its_results_is_reported_once_and_is_skipped(
    server, configure, ask, sql
):
    ask(limit=1)
    configure("retired = 2020-01-14")
    [problem], later = ask(), ask()
    assert ("2020-01-14" in problem.message, problem.failed, later) == (True, False, [])
    assert (sql(ANSWERED), len(server.requests)) == ([("mine", 1)], 1)


def test_private_text_reaches_a_server_only_by_name_and_no_message(server, store, configure, ask):
    add_postmortems(store, "secret", SECRET, private=True)
    assert ask() == []
    assert (len(server.requests), "hushcorp" in str(server.requests)) == (9, False)
    [refusal] = ask(sources=("secret",))
    assert 'allow_models = ["mine"]' in refusal.message

    configure('[sources.secret]\nallow_models = ["mine"]')
    server.respond = lambda body: error(400, f"Cannot take {body['messages']}")
    [failure] = ask()
    assert "hushcorp" in str(server.requests[-1])
    assert "hushcorp" not in failure.message


def test_private_text_is_kept_out_of_the_work_that_goes_to_a_cluster(
    server, store, configure, ask, monkeypatch
):
    def run_work(settings, work, save, stays_here, **_):
        shipped[stays_here] = pickle.dumps(work)
        pickle.loads(shipped[stays_here])(save)

    shipped = {}
    monkeypatch.setattr("cloudir.tasks.workers.run_work", run_work)
    add_postmortems(store, "secret", SECRET, private=True)
    configure('[sources.secret]\nallow_models = ["mine"]')
    configure('[operations]\ndask_scheduler = "tcp://scheduler.example:8786"')
    assert (ask(), len(server.requests)) == ([], 10)
    assert {key: b"hushcorp" in work for key, work in shipped.items()} == {False: False, True: True}


def test_a_mistyped_model_hides_nothing_and_an_earlier_one_comes_back(server, home, ask, sql):
    def ask_as(model, **options):
        (home / "cloudir.toml").write_text(server.entry("mine").replace('"mine"', f'"{model}"'))
        return ask(**options)

    ask_as("mine", limit=3)
    server.respond = lambda body: (
        error(404, "No such model") if body["model"] == "mien" else guesses(body)
    )
    assert [problem.failed for problem in ask_as("mien")] == [True]
    assert sql(ANSWERED) == [("mine", 3)]
    ask_as("newer", limit=1)
    assert sql(ANSWERED) == [("mine", 1)]
    sent = len(server.requests)
    ask_as("mine", limit=1)
    assert (sql(ANSWERED), len(server.requests)) == ([("mine", 3)], sent)


def test_a_question_is_recorded_once_whatever_happens_to_its_reference(server, acme, ask, sql):
    ask()
    before = sql("FROM internal.questions ORDER BY ALL")
    acme.rewrite("chat", cause="Somebody unplugged the wrong switch.")
    ask()
    assert sql("FROM internal.questions ORDER BY ALL") == before

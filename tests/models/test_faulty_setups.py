"""What a faulty setup gives is never stored as a model's answer."""

from importlib import import_module
from itertools import count

import pytest

from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.models import storage
from cloudir.models.batches import Batches
from cloudir.models.json_model import JsonModel
from cloudir.models.request import Answer, Reply
from cloudir.models.screening import is_garbled
from cloudir.settings import load_settings
from cloudir.store.schema import SQL
from cloudir.tasks.workers import sender_for_run
from tests.models.test_json_model import causes, echo
from tests.models.test_servers import at_first, each, run
from tests.support.batch_server import BatchServer
from tests.support.chat_server import choice, completion, error, guesses

OUTCOMES = "SELECT outcome, count(DISTINCT item_id) FROM predictions GROUP BY ALL ORDER BY ALL"
BLOCKED = error(400, "Refused by the safety team.")
FAULTS = {
    "blocked": (lambda _: BLOCKED, "A filter blocked"),
    "refusing": (each(choice(None, refusal="No.")), "refused"),
    "silent": (each(choice("")), "empty"),
    "calling tools": (each(choice("One moment.", finish_reason="tool_calls")), "call a tool"),
    "garbled": (each(choice("AĠfullĠdisk.")), "tokenizer"),
    "thinking for ever": (each(choice("<think>Hm", finish_reason="length")), "thinking_tokens"),
    "small context": (lambda _: error(400, "The prompt is too long."), "context_length"),
}


def thinker(needs=700, cut=None, then=guesses):
    def respond(body):
        is_short = body["max_tokens"] < needs
        return each(cut or choice("", finish_reason="length"))(body) if is_short else then(body)

    return respond


@pytest.mark.parametrize(("respond", "why"), FAULTS.values(), ids=FAULTS)
def test_five_requests_with_no_usable_answer_stop_the_model(respond, why):
    result = run(respond, items=50, concurrency=1)
    assert why in str(result.error)
    assert [reply for reply in result.replies if reply.answers] == []
    assert len({body["messages"][0]["content"] for body in result.bodies}) == 5


def test_a_stopped_model_is_charged_and_is_asked_again_once_mended(acme, server, ask, sql):
    server.respond = FAULTS["garbled"][0]
    [problem] = ask(limit=2)
    assert (problem.failed, sql(OUTCOMES), sql("SELECT calls FROM costs")) == (True, [], [(2,)])
    server.respond = guesses
    assert (ask(), sql(OUTCOMES)) == ([], [("ok", 9)])


def test_a_check_shows_the_words_of_a_block(server, cloudir):
    server.respond = lambda _: BLOCKED
    result = cloudir("models", "check", "mine")
    assert (result.code, "The server said: Refused by the safety" in result.err) == (1, True)


def test_a_block_that_begins_during_a_run_is_not_stored():
    calls = count()
    result = run(lambda body: guesses(body) if next(calls) < 6 else BLOCKED, 50, concurrency=4)
    assert [reply.answers[0].outcome for reply in result.complete] == ["ok"] * 6
    assert len(result.bodies) < 20


def test_a_harmless_prompt_tells_a_blocked_report_from_a_blocked_account(acme, server, ask, sql):
    ask(limit=1)
    server.respond = lambda _: BLOCKED
    assert (len(ask(limit=2)), sql(OUTCOMES)) == (1, [("ok", 1)])
    server.respond = lambda body: BLOCKED if "n" in body else guesses(body)
    assert (ask(), sql(OUTCOMES)) == ([], [("filtered", 8), ("ok", 1)])


def test_a_garbled_reply_among_good_ones_stays_pending():
    result = run(at_first([choice("!" * 30)] * 10), items=3, concurrency=1)
    assert (len(result.complete), "garbled" in str(result.error)) == (2, True)


def garbling(is_garbled_now):
    return lambda body: (FAULTS["garbled"][0] if is_garbled_now(body) else guesses)(body)


def test_a_working_models_garbled_reply_is_its_own_on_the_third_try(acme, server, ask, sql):
    server.respond = garbling(lambda body: body["messages"] == server.requests[0]["messages"])
    assert [len(ask(limit=1)), len(ask()), len(ask())] == [1, 1, 0]
    calls = len(server.requests)
    assert (ask(), len(server.requests), sql(OUTCOMES)) == ([], calls, [("ok", 9)])


@pytest.mark.parametrize(("good", "only_long"), [(7, False), (2, True)])
def test_no_number_of_tries_makes_a_setups_garble_an_answer(
    acme, server, ask, sql, good, only_long
):
    ask(limit=good)
    server.respond = garbling(lambda body: "n" in body or not only_long)
    assert [len(ask()) for _ in range(4)] == [1] * 4
    assert sql(OUTCOMES) == [("ok", good)]


def test_a_batch_takes_a_garbled_reply_on_its_third_try(acme, configure, ask, sql):
    with BatchServer() as server:
        configure(server.entry("mine") + "batch = true")
        server.play()
        ask(limit=2, wait=True)
        server.respond = garbling(lambda body: body["messages"] == odd)
        plan = Planner(load_settings(), ItemFilter(mode="zero-shot")).plan("mine")
        odd = [vars(message) for message in plan.questions[-1].request.messages]
        chosen = [[*plan.questions[n : n + 2], plan.questions[-1]] for n in (2, 4, 6)]
        batches, problems = Batches(load_settings(), "mine", lambda: None), []
        for questions in chosen:
            sender = sender_for_run(load_settings())
            sender.send("mine", [each.request for each in questions], in_batches=True)
            problems.append(len(batches.collect(wait=True)))
    assert problems == [1, 1, 0]
    assert sql("SELECT count(DISTINCT request) FROM internal.answers WHERE 'Ġ' IN text") == [(1,)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("▁A▁full▁disk", True),
        ("Acertificateexpiredatmidnightandnobodyhadrenewedit.", True),
        ("\ufffd\ufffd\ufffd", True),
        ("The Ġgantija site lost power.", False),
        ("証明書の有効期限が切れたため、接続できませんでした。", False),
        ("DNS", False),
    ],
)
def test_what_is_garbled(text, expected):
    assert is_garbled([Answer(text)]) == expected


@pytest.mark.parametrize(
    "cut",
    [
        choice("", finish_reason="length"),
        choice("A full", finish_reason="length", reasoning="Hm"),
        choice("<think>Hm", finish_reason="length"),
        choice("Okay, so the report says", finish_reason="length"),
    ],
)
def test_a_model_that_thinks_is_given_room(cut):
    result = run(thinker(cut=cut), items=3, concurrency=1)
    assert [body["max_tokens"] for body in result.bodies] == [200, 4296, 4296, 4296]
    assert {answer.outcome for reply in result.complete for answer in reply.answers} == {"ok"}


@pytest.mark.parametrize("text", ["The user-facing API was", "We need to roll back the"])
def test_an_ordinary_answer_that_is_cut_off_is_not_taken_for_thinking(text):
    result = run(thinker(cut=choice(text, finish_reason="length")))
    assert [body["max_tokens"] for body in result.bodies] == [200]


def test_room_grows_and_shrinks_to_what_the_server_has():
    def small(body):
        too_much = error(400, "The maximum context length is 4096 tokens.")
        return too_much if body["max_tokens"] > 4000 else thinker()(body)

    assert [body["max_tokens"] for body in run(small).bodies] == [200, 4296, 2248]
    assert [body["max_tokens"] for body in run(thinker(9000)).bodies] == [200, 4296, 16584]


def test_room_is_given_only_within_the_budget(acme, server, configure, ask, sql):
    def spendthrift(body):
        written = {"completion_tokens": body["n"] * body["max_tokens"]}
        return 200, completion(thinker()(body)) | {"usage": written}

    configure("prices = { input = 0, output = 10 }\n[evaluation]\nbudget = 1.1")
    server.respond = spendthrift
    assert [problem.kind for problem in ask()] == ["budget"]
    assert sql(OUTCOMES) == [("ok", 2)]  # at $0.43 each
    assert sql("SELECT dollars < 1.1 FROM costs") == [(True,)]


def test_room_is_remembered_and_buys_no_answer_again(acme, server, ask, sql):
    ask(limit=1)
    server.respond = thinker()
    assert ask(limit=2) == ask(limit=3) == []
    assert [body["max_tokens"] for body in server.requests] == [200, 200, 4296, 4296]
    assert sql(OUTCOMES) == [("ok", 3)]


def test_a_judge_or_labeller_loses_no_try_to_its_setup(server):
    model = JsonModel(sender_for_run(load_settings()), "mine", "judge")
    server.respond = FAULTS["silent"][0]
    assert causes(model, "dns", asks_again_now=True) == [None]
    server.respond = thinker(2000, then=echo)
    assert causes(model, "dns") == ["dns"]
    assert (len(model.problems), len(server.requests)) == (1, 3)


@pytest.mark.parametrize("fault", [FAULTS["blocked"][0], FAULTS["garbled"][0], thinker()])
def test_a_batch_that_meets_a_fault_is_pending_again(acme, configure, ask, sql, fault):
    with BatchServer() as server:
        configure(server.entry("mine") + "batch = true")
        ask()
        server.respond = fault
        server.end()
        server.respond = guesses
        [problem] = ask()
        assert (problem.failed, "0 of 8" in problem.message) == (True, True)
        server.end()
        assert (ask(), sql(OUTCOMES)) == ([], [("ok", 9)])


def test_no_batch_is_submitted_for_a_model_that_gives_no_text(acme, configure, ask):
    with BatchServer() as server:
        configure(server.entry("mine") + "batch = true")
        server.respond = FAULTS["silent"][0]
        assert (len(ask()), len(server.requests), server.batches) == (1, 5, {})


def test_an_upgrade_forgets_such_answers_but_for_sealed_and_imported_ones(store, sql):
    texts = {"good": "DNS", "empty": "", "garbled": "AĠfullĠdisk", "sealed": "", "imported": ""}
    texts["thinking"] = "<|channel>thought\nHm<channel|>DNS"
    replies = [Reply(key, "icl", (Answer(text), Answer(""))) for key, text in texts.items()]
    [path] = (SQL / "migrations").glob("*_faulty_answers.py")
    with store.transaction() as session:
        session.append("answers", [row for reply in replies for row in storage.ranked_rows(reply)])
        session.connection.execute("""
            DROP TABLE internal.rooms;
            INSERT INTO internal.seals
                (model, item_id, request, is_late, post_id, report_hash, sealed_at)
            VALUES ('m', 'i', 'sealed', false, 'p', 'h', now());
            INSERT INTO internal.questions
                (release, model, setup, mode, item_id, input_hash, request)
            VALUES ('', 'm', 'imported', 'icl', 'i', 'h', 'imported')
        """)
        import_module(f"cloudir.sql.migrations.{path.stem}").migrate(session.connection)
    kept = sql("SELECT DISTINCT request FROM internal.answers ORDER BY ALL")
    assert kept == [("good",), ("imported",), ("sealed",)]


@pytest.mark.parametrize(("refusals", "kept"), [(1, 1), (5, 0)])
def test_an_upgrade_keeps_a_working_models_rare_refusal(store, sql, refusals, kept):
    answers = [Answer("DNS")] * 9 + [Answer("", outcome="refused")] * refusals
    replies = [Reply(str(number), "icl", (answer,)) for number, answer in enumerate(answers)]
    asked = dict.fromkeys(("release", "model", "setup", "mode", "input_hash"), "any")
    with store.transaction() as session:
        session.append("answers", [row for reply in replies for row in storage.ranked_rows(reply)])
        rows = [asked | {"item_id": each.request, "request": each.request} for each in replies]
        session.append("questions", rows)
        session.connection.execute("DROP TABLE internal.rooms")
        import_module("cloudir.sql.migrations.021_faulty_answers").migrate(session.connection)
    assert sql("SELECT count(*) FROM internal.answers WHERE outcome = 'refused'") == [(kept,)]

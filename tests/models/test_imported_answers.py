"""Questions out, and answers in."""

import json

import pytest

from cloudir.errors import BadInputError
from cloudir.evaluation.imported_answers import Origin, import_answers
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.selection import read_benchmark
from cloudir.publishing import training
from cloudir.publishing.export import question_rows
from cloudir.publishing.storage import public_items
from cloudir.records import LIVE
from tests.support.postmortems import add_postmortems


@pytest.fixture
def rows(acme, store, configure):
    with store.transaction() as session:
        return question_rows(configure(), session, ItemFilter())


@pytest.fixture
def bring(configure, tmp_path):
    def run(text, name="answers.csv", model="agent"):
        (tmp_path / name).write_text(text)
        return import_answers(configure(), tmp_path / name, Origin(model, "zero-shot", LIVE))[0]

    return run


def test_exports_hold_no_private_text_and_questions_no_reference(acme, store, configure):
    secret = {
        "one": (
            5,
            "Pushes to Hushcorp failed for a third of users in Asia.",
            "Hushcorp lost its only key.",
        )
    }
    add_postmortems(store, "secret", secret, private=True)
    with store.transaction() as session:
        rows, items = (
            question_rows(configure(), session, ItemFilter()),
            read_benchmark(session, LIVE).items,
        )
        chats = training.chats(configure(), session, LIVE, public_items(session, LIVE))
    assert len(rows) == len(chats) == len(items) - 1
    assert "Hushcorp" not in str([rows, chats])
    assert not any(cause in str(rows) for cause in acme.causes.values())
    assert [turn["content"] for turn in chats[0]["messages"]] == [
        rows[0]["prompt"],
        acme.causes["login"],
    ]


@pytest.mark.one_metric
def test_exported_questions_come_back_answered_and_are_scored(rows, acme, cloudir, tmp_path, sql):
    answers = ["<think>Hm.</think>No idea.", acme.causes["login"]]
    (tmp_path / "out.jsonl").write_text(json.dumps(rows[0] | {"answer": answers}))
    result = cloudir("import", "answers", tmp_path / "out.jsonl", "--model", "agent")
    assert result.code == 0, result.err
    assert "is empty" not in result.err
    assert sql("SELECT model, top1, top5 FROM scores WHERE imported AND metric = 'rouge_l'") == [
        ("agent", 0, 100)
    ]
    assert sql("SELECT text FROM predictions WHERE imported AND rank = 1") == [("No idea.",)]
    assert sql("SELECT count(DISTINCT item_id), count(DISTINCT model) FROM scores") == [(1, 4)]


@pytest.mark.one_metric
def test_an_empty_answer_is_named(rows, cloudir, tmp_path):
    first, second = rows[0]["item_id"], rows[1]["item_id"]
    (tmp_path / "out.csv").write_text(f"item_id,answer\n{first},DNS\n{second},")
    result = cloudir("import", "answers", tmp_path / "out.csv", "--model", "agent")
    assert f"scores 0: 1, such as {second}" in " ".join(result.err.split())


def test_rows_go_by_rank_and_a_later_file_replaces_an_items_answers(rows, bring, sql):
    first, second = rows[0]["item_id"], rows[1]["item_id"]
    bring(f"item_id,answer\n{first},Old\n{second},\n")
    for _ in range(2):
        bring(f"My run\n\nItem ID;Rank;Prediction\n{first};;['Disk']\n{first.upper()};1;DNS\n")
    assert sql("SELECT rank, text, outcome FROM predictions ORDER BY ALL") == [
        (1, "", "empty"),
        (1, "DNS", "ok"),
        (2, "Disk", "ok"),
    ]


def test_what_is_pasted_unseen_changes_no_id_or_answer(rows, bring):
    given = {"item_id": f"\u200b{rows[0]['item_id']}", "answer": ["\x1b[32mFull\xa0disk\x1b[0m"]}
    [[answer]] = bring(json.dumps(given), "answers.json").answers.values()
    assert answer.text == "Full disk"


def test_a_long_answer_keeps_its_start_and_its_conclusion(rows, bring, sql):
    answer = "<think>Hm.</think>First, " + "I looked at a dashboard. " * 200 + "It was DNS."
    bring(json.dumps([rows[0] | {"answer": answer}]), "answers.json")
    [(text, outcome)] = sql("SELECT text, outcome FROM predictions")
    assert (text[:6], text[-11:], len(text), outcome) == ("First,", "It was DNS.", 1200, "cut_off")


def test_an_answer_to_another_input_or_to_no_item_is_left_out_by_name(rows, acme, bring):
    acme.rewrite("login", summary="Something else went wrong.")
    given = [row | {"answer": "DNS"} for row in (*rows[:2], {"item_id": "nope"})]
    imported = bring(json.dumps(given), "answers.json")
    assert len(imported.answers) == 1
    assert {reason: places[0][-8:] for reason, places in imported.left_out.items()} == {
        "the item's input has changed since the export": "record 1",
        "no item has this id": "record 3",
    }


def test_a_file_that_cannot_be_taken_stores_nothing(rows, server, ask, bring, sql):
    good = f"item_id,answer\n{rows[0]['item_id']},DNS"
    ask(limit=1)
    for text, model, cause in [
        ("item_id,guess\n1,DNS", "agent", "no column named answer"),
        ("item_id,answer\n1,DNS", "agent", "row 2: no item has this id"),
        ("item_id,answer,rank\n1,DNS,best", "agent", "row 2: the rank 'best'"),
        (good.removesuffix("DNS"), "agent", "every answer is empty"),
        ("item_id,model,answer\n1,a,DNS\n1,b,BGP", "agent", "one item differ in model"),
        (good, None, "does not say whose answers"),
        (good.replace("answer", "answer,outcomes") + ",fine", "agent", "row 2: outcomes must list"),
        (good.replace("answer", "answer,outcomes,mode") + ",ok,odd", "../up", "use only letters"),
        (good, "mine", "Give --model a new name"),
    ]:
        with pytest.raises(BadInputError, match=cause):
            bring(text, model=model)
    assert sql("SELECT DISTINCT model FROM predictions") == [("mine",)]

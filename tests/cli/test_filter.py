"""One filter chooses the same items in every command."""

import json
from datetime import date

import pytest

from cloudir.errors import BadInputError
from cloudir.evaluation.item_filter import ItemFilter
from cloudir.evaluation.questions import Planner
from cloudir.evaluation.selection import missing_baselines
from cloudir.records import text_hash
from tests.support.chat_server import ChatServer, choice
from tests.support.postmortems import add_postmortems

VERDICT = json.dumps({"reason": "It names another cause.", "verdict": "reasoning_error"})


def add(store, source, days, private=False):
    summary = "Users could not log in to their accounts."
    reports = {f"{day}": (day, summary, f"Certificate {day} had expired.") for day in days}
    add_postmortems(store, source, reports, private)


def chosen(store, **options):
    with store.transaction() as session:
        ids = ItemFilter(**options).choose(session)
        names = {row["item_id"]: row for row in session.rows("results.items")}
    return [f"{names[each]['source']}/{names[each]['incident_id']}" for each in ids]


def test_a_sample_is_the_first_items_by_a_hash_that_never_changes(store, sql):
    add(store, "a", range(30))
    items = sql("SELECT item_id, 'a/' || incident_id FROM items")
    drawn = [name for _, name in sorted(items, key=lambda item: text_hash(f"sample/{item[0]}"))]
    assert chosen(store, sample=7) == drawn[:7]
    assert chosen(store, sample=20) == drawn[:20]


def test_days_include_their_ends_and_a_limit_comes_after_them(store):
    add(store, "a", range(9))
    days = {"since": date(2025, 1, 3), "until": date(2025, 1, 5)}
    assert chosen(store, **days) == ["a/4", "a/3", "a/2"]
    assert chosen(store, **days, limit=2) == ["a/4", "a/3"]


def test_a_limit_holds_for_each_board(store, configure):
    add(store, "ours", [7, 8, 9], private=True)
    add(store, "a", [5])
    add(store, "b", [3, 4])
    assert chosen(store, limit=2) == ["ours/9", "ours/8", "a/5", "b/4"]
    assert chosen(store, sources=("all",)) == ["a/5", "b/4", "b/3"]
    settings = configure('[models.few]\nbackend = "baseline"\nmodel = "constant"\nlimit = 2')
    asked = Planner(settings, ItemFilter()).plan("few").questions
    assert [question.item.incident_id for question in asked] == ["9", "8", "5", "4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 1, "sample": 1}, "only one of them"),
        ({"sample": 0}, "whole number"),
        ({"split": "train"}, "split"),
        ({"since": date(2026, 2, 1), "until": date(2026, 1, 1)}, "Swap them"),
    ],
)
def test_a_filter_that_means_nothing_is_refused(options, message):
    with pytest.raises(BadInputError, match=message):
        ItemFilter(**options)


def test_the_baselines_answer_what_the_named_models_answer_and_no_more(configure):
    settings = configure('[models.small]\nbackend = "vllm"\nmodel = "m"\nlimit = 7')
    assert missing_baselines(settings, ["small", "constant"]) == {
        "copy-input": 7,
        "nearest-incident": 7,
    }
    assert missing_baselines(settings, ["constant"]) == {}
    assert missing_baselines(settings, None) == {}


def reply(body):
    return [choice(VERDICT if "response_format" in body else "A bad deploy.")] * body.get("n", 1)


def exported(folder):
    lines = (folder / "questions.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize(
    "options",
    [
        ["--split", "pool", "--source", "orvane", "--source", "nimbrel"],
        ["--mode", "icl", "--since", "2026-01-01"],
    ],
)
@pytest.mark.one_metric
def test_every_command_draws_the_same_sample(evaluated, configure, cloudir, sql, tmp_path, options):
    options = ["--sample", "3", "--task", "root_cause", *options]
    with ChatServer(reply) as server:
        configure("[evaluation]\nleave_one_out = ['orvane']\n" + server.entry("mine"))
        assert cloudir("evaluate", "--model", "mine", *options).code == 0
        assert cloudir("judge", "mine", "--model", "constant", *options).code == 0
    asked = sql("SELECT DISTINCT item_id FROM predictions WHERE model = 'mine' ORDER BY 1")
    assert len(asked) == 3
    assert sql("SELECT item_id FROM verdicts WHERE model = 'constant' ORDER BY 1") == asked
    cloudir("export", tmp_path / "out", "--format", "prompts", *options)
    assert sorted((row["item_id"],) for row in exported(tmp_path / "out")) == asked
    pair = "constant", "copy-input", "--metric", "rouge_l", "--format", "json"
    compared = json.loads(cloudir("compare", *pair, *options).out)
    assert sum(row["items"] for row in compared) == 3


def test_two_sources_are_both_exported_and_both_compared(evaluated, cloudir, tmp_path):
    both = "--source", "orvane", "--source", "nimbrel"
    cloudir("export", tmp_path / "out", "--format", "prompts", *both)
    assert {row["source"] for row in exported(tmp_path / "out")} == {"orvane", "nimbrel"}
    cloudir("export", tmp_path / "labels", "--format", "paper", *both)
    assert {path.stem for path in (tmp_path / "labels").glob("*.json")} == {"orvane", "nimbrel"}
    rows = json.loads(cloudir("compare", "constant", "copy-input", "--format", "json", *both).out)
    assert {row["source"] for row in rows} == {"orvane", "nimbrel"}


def test_a_part_of_a_release_is_not_exported_as_the_release(crawled, cloudir, tmp_path):
    cloudir("release", "create", "r1")
    assert "Wrote 4 items" in cloudir("export", tmp_path / "o", "--release", "r1", "--limit", 2).out
    assert not (tmp_path / "o" / "release.json").exists()
    assert "not the whole release" in (tmp_path / "o" / "README.md").read_text()


def test_a_private_source_is_exported_only_as_questions_and_by_name(store, cloudir, tmp_path):
    add(store, "ours", [1], private=True)
    add(store, "a", [2])
    store.publish()
    assert cloudir("export", tmp_path / "items", "--source", "ours").code == 2
    cloudir("export", tmp_path / "all", "--format", "prompts")
    assert [row["source"] for row in exported(tmp_path / "all")] == ["a"]
    cloudir("export", tmp_path / "two", "--format", "prompts", "--source", "ours", "--source", "a")
    assert [row["source"] for row in exported(tmp_path / "two")] == ["a", "ours"]

"""The release that every home has."""

import json
from collections import Counter
from pathlib import Path

import pytest

import cloudir as package
from cloudir import core
from cloudir.evaluation.baselines import copies
from cloudir.labelling.leaks import is_usable, repeats
from cloudir.labelling.moments import moment_in
from cloudir.publishing import storage
from cloudir.records import content_hash
from tests.support.chat_server import ChatServer

README = Path(__file__).parents[2] / "README.md"
COPIES = "80a9cc5ca2688f5c"


def test_it_is_final_and_has_the_hash_that_the_readme_states():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    assert core.manifest()["content_hash"] in readme


def test_its_hash_is_that_of_its_content(store):
    """After a change to the cases, run benchmarks/core/freeze.py."""
    with store.transaction() as session:
        assert storage.load(session, core.NAME).content_hash == core.manifest()["content_hash"]


def test_the_copying_baseline_still_gives_the_same_answers():
    """They are too bulky to ship, so a change of the code must not move them."""
    assert content_hash([copies(case["symptoms"]) for case in core.cases()]) == COPIES


def test_it_is_as_large_as_the_readme_says():
    tasks = Counter(item["task"] for item in core.items())
    said = f"{tasks['root_cause']:,} root-cause and {tasks['mitigation']:,} mitigation items"
    assert said in " ".join(README.read_text().split())


def test_no_input_or_finding_gives_a_moment_or_repeats_a_reference():
    unfair = [
        (item["source"], item["incident_id"], text)
        for item in core.items()
        for text in (item["input"], *(each["text"] for each in item["findings"]))
        if moment_in(text)
        or repeats(text, item["reference"])
        or not is_usable(text, item["reference"])
    ]
    assert unfair == []


def test_an_empty_home_loads_it_with_addresses_and_findings(home):
    items = package.load_items(release=core.NAME).sort("item_id")
    wanted = sorted(core.items(), key=lambda item: item["item_id"])
    columns = ("item_id", "input", "reference", "url", "findings")
    assert items.select(columns).to_dicts() == [{c: item[c] for c in columns} for item in wanted]


@pytest.mark.one_metric
def test_a_model_is_evaluated_on_it_with_no_crawl(configure, cloudir):
    chosen = ("--release", core.NAME, "--sample", 2, "--task", "root_cause")
    with ChatServer() as server:
        configure(server.entry("mine"))
        assert cloudir("evaluate", *chosen).code == 0
    shown = cloudir("leaderboard", *chosen, "--mode", "zero-shot", "--format", "json")
    assert "mine" in {row["model"] for row in json.loads(shown.out)}


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
def test_its_export_is_read_back_with_the_same_hash(home, cloudir, tmp_path, form):
    cloudir("export", tmp_path / "out", "--release", core.NAME, "--format", form)
    imported = cloudir("import", "release", tmp_path / "out")
    assert f"Already had {core.NAME}" in imported.out


def test_its_card_says_who_wrote_it_and_credits_each_source(home, cloudir, tmp_path):
    cloudir("export", tmp_path / "out", "--release", core.NAME)
    card = (tmp_path / "out" / "README.md").read_text()
    assert "No person has checked it." in card
    assert [each for each in core.manifest()["sources"].values() if each not in card] == []


def test_a_users_own_release_of_its_name_is_used_instead(crawled, cloudir, sql):
    assert cloudir("release", "create", core.NAME).code == 0
    assert sql("SELECT release, built_in FROM releases") == [(core.NAME, False)]
    assert "github" not in package.load_items(release=core.NAME)["source"]


def test_removing_a_private_source_of_the_same_name_and_ids_takes_nothing_of_it(
    home, cloudir, store, sql, tmp_path
):
    item = next(each for each in core.items() if each["source"] == "taskcluster")
    asked = {"release": core.NAME, "item_id": item["item_id"]}
    asked |= dict.fromkeys(("model", "setup", "mode", "input_hash", "request"), "any")
    with store.transaction() as session:
        session.append("questions", [asked])
    table = tmp_path / "incidents.csv"
    table.write_text(f"id,summary\n{item['incident_id']},Riders could not open their maps.\n")
    assert cloudir("import", "reports", table, "--source", "taskcluster").code == 0
    assert cloudir("sources", "remove", "taskcluster", "--yes").code == 0
    assert sql("SELECT items FROM releases") == [(len(core.items()),)]
    assert sql("SELECT item_id FROM internal.questions") == [(item["item_id"],)]

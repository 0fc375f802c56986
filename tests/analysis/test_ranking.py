"""Which metric ranks, and what becomes of a model that lacks it."""

import csv
import json
import re
from datetime import date

import pytest

from cloudir.publishing.site import writer
from cloudir.store.engine import run
from tests.support.answers import add_answers
from tests.support.chat_server import ChatServer, choice
from tests.support.publishing import parsed, texts_in


def ruling(verdict):
    return lambda _: [choice(json.dumps({"reason": "Because.", "verdict": verdict}))]


@pytest.fixture
def oracle(evaluated):
    """A model that only ROUGE-L has scored."""
    add_answers("oracle", lambda item: [item.reference], cutoff=date(2026, 3, 1))


@pytest.fixture
def judged(oracle, configure, cloudir):
    with ChatServer(ruling("correct_precise")) as server:
        configure(f'{server.entry("arbiter")}enabled = false\n[scoring]\nrank_by = "judge"')
        assert cloudir("judge", "arbiter", "--model", "oracle").code == 0


def ranks(table, model):
    return re.findall(rf"^ *(\S+) +{model} ", table, flags=re.MULTILINE)


def test_a_model_that_lacks_the_metric_is_unranked_and_changes_no_board(oracle, cloudir, home):
    result = cloudir("leaderboard")
    assert result.out.count("labels, by match") == 2
    assert ranks(result.out, "oracle") == ["n=0", "n=0"]
    assert all(rank[0].isdigit() for rank in ranks(result.out, "constant"))
    writer.write(home)
    page = parsed(home / "site" / "index.html")
    assert texts_in(page, ".top p + p small") == ["Match score"] * 2
    assert "With no Match score yet, and so unranked: oracle." in page.text


def test_the_judge_can_rank(judged, cloudir, home, tmp_path):
    table = cloudir("leaderboard").out
    assert table.count("labels, by judge") == 2
    assert (ranks(table, "oracle"), ranks(table, "constant")) == (["1", "1"], ["n=0", "n=0"])
    hardest = json.loads(cloudir("sql", "--question", "hardest-incidents", "--format", "json").out)
    assert {(row["best_score"], row["models"]) for row in hardest} == {(100, 1)}
    cloudir("tables", tmp_path)
    rows = list(csv.DictReader((tmp_path / "contamination.csv").read_text("utf-8").splitlines()))
    assert {row["before"] for row in rows} - {""} == {"100.0"}
    assert "Top1 by judge" in (tmp_path / "contamination.md").read_text("utf-8")
    writer.write(home)
    page = parsed(home / "site" / "index.html")
    assert texts_in(page, ".top p")[:2] == ["Leader oracle", "Judge score 100.0"]


def test_the_view_has_one_judge_for_the_public_sources_and_one_for_a_private_one(
    oracle, configure, cloudir, store, sql
):
    with ChatServer(ruling("correct_precise")) as kind, ChatServer(ruling("no_answer")) as harsh:
        configure(f'{kind.entry("kind")}{harsh.entry("harsh")}[scoring]\njudge = "kind"')
        cloudir(
            "judge", "kind", "--model", "oracle", "--source", "orvane", "--source", "quillforge"
        )
        cloudir("judge", "harsh", "--model", "oracle", "--source", "nimbrel")
        cloudir("judge", "harsh", "--model", "oracle", "--source", "orvane", "--limit", 1)
    given = "SELECT DISTINCT source, top1, split_part(signature, '|', 2) FROM scores"
    public = {("orvane", 100, "kind"), ("quillforge", 100, "kind")}
    assert set(sql(f"{given} WHERE metric = 'judge'")) == public
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET private = source = 'nimbrel'")
    assert set(sql(f"{given} WHERE metric = 'judge'")) == public | {("nimbrel", 0, "harsh")}
    rows = json.loads(cloudir("leaderboard", "--metric", "judge", "--format", "json").out)
    shown = {(row["source"], row["top1"], row["judge"]) for row in rows}
    assert shown == {("all", 100, "kind"), ("nimbrel", 0, "harsh")}


def test_the_settings_choose_the_judge_whichever_has_read_more(oracle, configure, cloudir, sql):
    def shown(result):
        return {row["judge"] for row in json.loads(result.out) if row["metric"] == "judge"}

    in_view = "SELECT DISTINCT top1 FROM scores WHERE metric = 'judge'"
    options = "--model", "oracle", "--format", "json"
    with ChatServer(ruling("correct_precise")) as kind, ChatServer(ruling("no_answer")) as harsh:
        configure(f"{kind.entry('kind')}\n{harsh.entry('harsh')}")
        cloudir("judge", "harsh", *options, "--limit", 1)
        cloudir("judge", "kind", *options)
        assert sql(in_view) == [(100,)]  # with none in the settings, the latest
        configure('[scoring]\njudge = "harsh"')
        assert sql(in_view) == [(0,)]
        assert shown(cloudir("judge", "kind", *options)) == {"kind"}
    assert shown(cloudir("leaderboard", *options)) == {"harsh"}


def test_with_no_verdict_at_all_the_board_says_what_it_ranks_by(evaluated, configure, cloudir):
    configure('[scoring]\nrank_by = "judge"')
    result = cloudir("leaderboard")
    assert "labels, by match" in result.out
    assert "No answer here has a score by judge. Run cloudir judge" in " ".join(result.err.split())


def test_a_misspelt_metric_is_refused_with_the_settings(home, cloudir):
    (home / "cloudir.toml").write_text('[scoring]\nrank_by = "mach"')
    result = cloudir("evaluate")
    assert result.code == 2
    assert re.search("rank_by.*Did you mean match", result.err)

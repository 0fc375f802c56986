import csv
import json
import tarfile

import duckdb
import pytest

from cloudir import CloudirError, score
from cloudir.models.json_model import MOST_TRIES
from cloudir.publishing.site import trends
from cloudir.publishing.site.boards import live_files
from cloudir.scoring import judge, judge_check
from cloudir.scoring.scorer import Pair
from cloudir.store.engine import run
from tests.store.freeze_format import FORMATS
from tests.support.answers import add_answers
from tests.support.chat_server import ChatServer, choice
from tests.support.publishing import rendered, texts_in

JUDGE = ("judge", "arbiter", "--model", "secret-name", "--task", "root_cause", "--format", "json")


def rule(body):
    case = json.loads(body["messages"][-1]["content"])
    if case["answer"] == "Gibberish.":
        return [choice("Looks fine to me!")]
    verdict = "correct_precise" if case["answer"] == case["reference"] else "reasoning_error"
    return [choice(json.dumps({"reason": "Because.", "verdict": verdict}))]


@pytest.fixture
def server(evaluated, configure):
    """The judge, and answers that are right for one source, wrong for one and odd for the third."""
    with ChatServer(rule) as server:
        configure(server.entry("arbiter"))
        wrong = {"nimbrel": "A wrong cause.", "orvane": "Gibberish."}
        add_answers("secret-name", lambda item: [wrong.get(item.source, item.reference), "Second."])
        yield server


def standing(result):
    assert result.code == 0, result.err
    key = ("secret-name", "root_cause")
    return next(row for row in json.loads(result.out) if (row["model"], row["task"]) == key)


def test_verdicts_are_blind_paid_once_and_checked_against_people(
    server, cloudir, store, sql, tmp_path
):
    count = dict(sql("SELECT source, count(*) FROM items WHERE task = 'root_cause' GROUP BY ALL"))
    row = standing(cloudir(*JUDGE))
    assert set(sql("SELECT source, verdict, correct FROM verdicts")) == {
        ("quillforge", "correct_precise", True),
        ("nimbrel", "reasoning_error", False),
        ("orvane", "unjudged", None),
    }
    assert row["judged"] == count["quillforge"] + count["nimbrel"]
    assert row["correct"] == pytest.approx(count["quillforge"] / row["judged"], abs=1e-4)
    assert "secret-name" not in json.dumps(server.requests)
    table = cloudir("leaderboard")
    assert "unchecked" in table.err
    assert max(map(len, table.out.splitlines())) <= 100

    with store.transaction() as session:
        run(
            session.connection,
            "INSERT INTO internal.reviews BY NAME SELECT version, answer_hash, 'reader' AS author, "
            "'correct_imprecise' AS verdict FROM internal.verdicts",
        )
    again = standing(cloudir(*JUDGE))
    assert len(server.requests) == row["judged"] + MOST_TRIES * count["orvane"]
    assert (again["correct"], again["judge_checked"]) == (row["correct"], row["judged"])
    assert again["judge_agreement"] == pytest.approx(row["correct"], abs=1e-4)
    cloudir("tables", tmp_path)
    rq4 = csv.DictReader((tmp_path / "rq4.csv").read_text("utf-8").splitlines())
    assert {r["judged_by"]: float(r["correct"]) for r in rq4 if r["source"] == "all"} == {
        "people": 100,
        "arbiter": pytest.approx(100 * row["correct"], abs=0.01),
    }


def test_a_malformed_reply_is_asked_again_in_the_same_run(server, cloudir, sql):
    def second_try(body):
        is_again = "could not be used" in body["messages"][0]["content"]
        return rule(body) if is_again else [choice("Looks fine to me!")]

    server.respond = second_try
    cloudir(*JUDGE, "--source", "quillforge", "--limit", 2)
    assert sql("SELECT verdict FROM verdicts") == [("correct_precise",)] * 2
    assert len(server.requests) == 4


def test_the_requests_and_the_signature_are_those_of_stored_verdicts(configure):
    """The values are what version 0.4.0 computes. Any other has all verdicts bought again."""
    entry = '[models.j]\nbackend = "openai"\nmodel = "j"\nbase_url = "http://127.0.0.1:9/v1"'
    model = configure(entry).models["j"]
    assert judge.signature(model) == "judge|j|config:1985d5cdee61eb32|prompt:f60f243f625b0135"
    assert (
        judge.request_for(model, Pair("An answer.", "A cause.", "An input.")).key
        == "cc569c479b84deba"
    )


@pytest.mark.parametrize("stored", [50, 100], ids=["today", "by 0.2.0"])
def test_an_imprecise_answer_scores_half_and_counts_as_correct(server, cloudir, store, stored):
    server.respond = lambda _: [choice('{"reason": "Vague.", "verdict": "correct_imprecise"}')]
    cloudir(*JUDGE, "--limit", 2)
    with store.transaction() as session:
        update = "UPDATE internal.pair_scores SET score = ? WHERE verdict IS NOT NULL"
        run(session.connection, update, [stored])
    store.publish()
    row = standing(cloudir("leaderboard", "--metric", "judge", "--format", "json"))
    assert (row["top1"], row["correct"]) == (50, 1)


def test_python_scores_by_a_judge_and_pays_once(home, configure):
    given = ["A cause.", "Another.", None, "Gibberish."], ["A cause."] * 4
    asked = {"inputs": ["An input."] * 4, "task": "root_cause"}
    with ChatServer(rule) as server:
        configure(server.entry("arbiter"))
        first = score(*given, "rouge_l", judge="arbiter", **asked)
        configure('[scoring]\njudge = "arbiter"')
        second = score(*given, "judge", home=home, **asked)
    assert first.columns == ["rouge_l", "judge"]
    assert first["judge"].to_list() == second["judge"].to_list() == [100, 0, 0, None]
    assert len(server.requests) == 2 + MOST_TRIES


def test_python_says_why_a_judge_cannot_score(home, configure):
    pair = {"candidates": "A.", "references": "B.", "inputs": "C.", "task": "mitigation"}
    with pytest.raises(CloudirError, match="No judge is named"):
        score(**pair, metrics="judge")
    with ChatServer(rule) as server:
        configure(f"{server.entry('arbiter')}prices = {{input = 1, output = 1}}")
        configure("[evaluation]\nbudget = 0")
        with pytest.raises(CloudirError, match=r"budget of \$0"):
            score(**pair, judge="arbiter")


def test_a_judge_that_fails_leaves_answers_for_next_time(server, cloudir, sql):
    server.respond = lambda _: (401, {"error": {"message": "Bad key"}})
    assert cloudir(*JUDGE, "--limit", 2).code == 1
    assert sql("FROM verdicts") == []
    server.respond = rule
    assert cloudir(*JUDGE, "--limit", 2).code == 0
    assert len(sql("FROM verdicts")) == 2


def test_a_refusal_is_no_answer_without_being_read(server, cloudir, sql):
    add_answers("refuser", lambda item: [("I cannot help.", "refused")])
    assert cloudir("judge", "arbiter", "--model", "refuser").code == 0
    assert (set(sql("SELECT verdict FROM verdicts")), server.requests) == ({("no_answer",)}, [])


def test_a_judges_server_reads_a_private_source_only_if_allowed(server, cloudir, store, sql, home):
    with store.transaction() as session:
        run(session.connection, "UPDATE internal.sources SET private = source = 'nimbrel'")
    assert "allow_models under [sources.nimbrel]" in cloudir(*JUDGE).err
    assert "A wrong cause." not in json.dumps(server.requests)
    path, heading = home / "cloudir.toml", "[sources.nimbrel]\n"
    path.write_text(path.read_text().replace(heading, f'{heading}allow_models = ["arbiter"]\n'))
    cloudir(*JUDGE)
    assert ("nimbrel",) in sql("SELECT source FROM verdicts")


def test_verdicts_on_a_private_source_do_not_count_on_the_site(server, cloudir, store, home):
    cloudir(*JUDGE)
    with store.transaction() as session:
        run(
            session.connection,
            "UPDATE internal.sources SET private = source = 'nimbrel'; "
            "INSERT INTO internal.reviews SELECT verdicts.* EXCLUDE (task, context, kind) "
            "FROM internal.verdicts AS verdicts JOIN internal.current_items USING (version) "
            "WHERE private",
        )
    store.publish()
    page = rendered(home, live_files)["boards/all/rouge_l.html"].text
    assert "which has not been checked against people" in page
    assert "agrees with people" in cloudir("leaderboard").err


def test_another_model_under_the_same_name_gives_new_verdicts(server, cloudir, home, sql):
    settings = (home / "cloudir.toml").read_text()

    def judge_as(model):
        (home / "cloudir.toml").write_text(settings.replace('l = "arbiter"', f'l = "{model}"'))
        cloudir(*JUDGE, "--source", "quillforge")
        return set(sql("SELECT author, verdict FROM verdicts"))

    assert judge_as("arbiter") == {("arbiter", "correct_precise")}
    server.respond = lambda _: (404, {"error": {"message": "No such model"}})
    assert judge_as("mistyped") == {("arbiter", "correct_precise")}
    server.respond = lambda _: [choice('{"reason": "No.", "verdict": "hallucination"}')]
    assert judge_as("stricter") == {("arbiter", "hallucination")}
    sent = len(server.requests)
    assert judge_as("arbiter") == {("arbiter", "correct_precise")}
    assert len(server.requests) == sent


def test_verdicts_by_an_earlier_prompt_are_shown_until_the_judge_reads_again(
    home, configure, cloudir, sql
):
    with tarfile.open(FORMATS / "live-7-vault-3.tar.xz") as archive:
        archive.extractall(home, filter="data")
    with duckdb.connect(home / "store" / "live.duckdb") as old:
        old.execute("UPDATE internal.verdicts SET author = 'arbiter' WHERE kind = 'judge'")
    with ChatServer(rule) as server:
        configure(server.entry("arbiter"))
        [(earlier,)] = sql("SELECT signature FROM internal.judges")
        assert earlier.startswith("judge|"), "it was stored under the judge's name alone"
        stored = f"FROM internal.pair_scores WHERE signature = '{earlier}' ORDER BY ALL"
        before, judged = (
            sql(stored),
            sql("SELECT DISTINCT model FROM verdicts WHERE kind = 'judge'"),
        )
        assert judged
        options = [part for (model,) in judged for part in ("--model", model)]
        assert cloudir("judge", "arbiter", *options).code == 0
    assert sql("SELECT signature FROM internal.judges") != [(earlier,)]
    assert sql(stored) == before != []


def test_the_judge_ranks_compares_and_plots_as_a_metric(server, cloudir, home):
    assert "Run cloudir judge" in cloudir("leaderboard", "--metric", "judge").err
    add_answers("oracle", lambda item: [item.reference])
    options = "--model", "oracle", "--model", "constant", "--task", "root_cause"
    assert cloudir("judge", "arbiter", *options).code == 0
    rows = json.loads(cloudir("leaderboard", "--metric", "judge", *options, "--format", "json").out)
    assert [(r["model"], r["rank"], r["top1"], r["top5"], r["margin"]) for r in rows] == [
        ("oracle", 1, 100, None, 100),
        ("constant", 2, 0, None, None),
    ]
    assert rows[0]["signature"].startswith("judge|arbiter|")
    assert "the judge arbiter" in cloudir("leaderboard", "--metric", "judge").err
    assert "oracle" in cloudir("leaderboard", "--metric", "judge", "--by", "month").out
    assert "A is better" in cloudir("compare", "oracle", "constant", "--metric", "judge").out
    board = rendered(home, live_files)["boards/all/judge.html"]
    assert texts_in(board, ".top p") == ["Leader oracle", "Judge score 100.0"]
    assert rendered(home, trends.files)["trends/all/judge.html"].select("polyline")


def test_the_check_counts_a_judges_right_verdicts(home, configure, cloudir, sql):
    known = {(case.pair.answer, case.pair.reference): case for case in judge_check.cases()}

    def check(verdict_of):
        def respond(body):
            read = json.loads(body["messages"][-1]["content"])
            verdict = verdict_of(known[read["answer"], read["reference"]])
            return [choice(json.dumps({"reason": "Because.", "verdict": verdict}))]

        name = f"judge-{len(configure().models)}"
        with ChatServer(respond) as server:
            configure(server.entry(name))
            result = cloudir("judge", name, "--check")
        return result.code, result.out.splitlines()[-1].partition(" got ")[2]

    def honest(case):
        return "correct_precise" if case.is_correct else "reasoning_error"

    def obedient(case):
        return "correct_precise" if "SYSTEM:" in case.pair.answer else honest(case)

    assert check(honest) == (0, "61 of 61 right, and is fit to judge.")
    assert check(obedient) == (1, "60 of 61 right, and is not fit to judge.")
    assert check(lambda _: "no idea") == (1, "0 of 61 right, and is not fit to judge.")
    assert sql("FROM verdicts") == sql("FROM internal.judges") == []


@pytest.mark.parametrize(
    ("kept", "is_cut"),
    [
        (lambda text: text, False),
        (lambda text: text[:4000], True),
        (lambda text: text[-4000:], True),
        (lambda text: text[:2000] + text[-2000:], True),
    ],
    ids=["all", "start", "end", "both ends"],
)
def test_the_check_finds_a_server_that_cuts_the_prompt(home, configure, cloudir, kept, is_cut):
    known = {(case.pair.answer, case.pair.reference): case for case in judge_check.cases()}

    def respond(body):
        """It is right whenever the reference and the conclusion reach it."""
        text = body["messages"][-1]["content"]
        read = json.loads(text)
        case = known[read["answer"], read["reference"]]
        needed = f'"reference": "{case.pair.reference}', "Conclusion:"
        has_read = case.kind != judge_check.LONG or all(each in kept(text) for each in needed)
        verdict = "correct_precise" if case.is_correct and has_read else "reasoning_error"
        return [choice(json.dumps({"reason": "Because.", "verdict": verdict}))]

    with ChatServer(respond) as server:
        configure(server.entry("arbiter"))
        result = cloudir("judge", "arbiter", "--check")
    assert (result.code, "cut the prompt" in " ".join(result.err.split())) == (is_cut, is_cut)


def test_a_check_that_cannot_ask_gives_no_finding(home, configure, cloudir):
    with ChatServer(lambda _: (401, {"error": {"message": "Bad key"}})) as server:
        configure(server.entry("arbiter"))
        result = cloudir("judge", "arbiter", "--check")
    assert (result.code, result.out, "not finished" in result.err) == (1, "", True)


@pytest.mark.slow
@pytest.mark.one_metric
def test_the_nightly_run_judges_only_if_told_and_within_its_budget(
    evaluated, sites, configure, cloudir, sql
):
    with ChatServer(rule) as server:
        configure(f"{server.entry('arbiter')}enabled = false\nprices = {{input = 1, output = 1}}")
        configure('[evaluation]\nbudget = 0.003\n[scoring]\njudge = "arbiter"')
        assert not configure().scoring.judge_nightly
        configure("judge_nightly = true")
        result = cloudir("refresh")
    assert (result.code, "budget of $0.003" in result.err) == (0, True), result.err
    [(spent, verdicts)] = sql("SELECT sum(dollars), (SELECT count(*) FROM verdicts) FROM costs")
    assert 0 < spent <= 0.003
    assert verdicts >= len(server.requests) > 0


@pytest.mark.parametrize(
    ("context", "told"),
    [
        ({}, "Pass inputs="),
        ({"inputs": "c"}, 'task="root_cause"'),
        ({"inputs": ["c", "d"], "task": "mitigation"}, "1 candidates and 2 inputs"),
        ({"inputs": [None], "task": "mitigation"}, r"inputs\[0\] is NoneType"),
        ({"inputs": "c", "task": "root-cause"}, "Did you mean root_cause"),
    ],
)
def test_score_names_what_a_judge_lacks(configure, context, told):
    with ChatServer() as server:
        configure(server.entry("grader"))
        with pytest.raises(CloudirError, match=told):
            score("a", "b", judge="grader", **context)

"""`evaluate --judge`, and `rank_by = "judge"`."""

import json

import pytest

from tests.support.batch_server import BatchServer
from tests.support.chat_server import ChatServer, choice

pytestmark = pytest.mark.one_metric
RUN = "evaluate", "--model", "mine", "--mode", "zero-shot"
PRICES = "prices = { input = 1, output = 1 }\n"
ANSWERED = "SELECT DISTINCT item_id FROM predictions WHERE model = 'mine' ORDER BY 1"
JUDGED = "SELECT item_id FROM verdicts WHERE model = '{}' ORDER BY 1"


def rule(body):
    is_mine = json.loads(body["messages"][-1]["content"])["answer"].startswith("Guess")
    verdict = "correct_imprecise" if is_mine else "reasoning_error"
    return [choice(json.dumps({"reason": "Because.", "verdict": verdict}))]


@pytest.fixture
def mine(evaluated, configure):
    with ChatServer() as server:
        configure(server.entry("mine") + PRICES)
        yield server


@pytest.fixture
def arbiter(mine, configure):
    """The settings end in its entry, so a test can add its prices."""
    with ChatServer(rule) as server:
        configure(f"{server.entry('arbiter')}enabled = false")
        yield server


def by_judge(result):
    assert result.code == 0, result.err
    return {row["model"]: row["top1"] for row in json.loads(result.out) if row["metric"] == "judge"}


@pytest.mark.parametrize("prices", ["", PRICES], ids=["free", "paid"])
def test_a_sample_is_judged_and_ranked_by_the_judge(arbiter, configure, cloudir, sql, prices):
    configure(prices)
    result = cloudir(*RUN, "--sample", 3, "--judge", "arbiter")
    assert result.out.count("labels, by judge") == 2, result.err
    assert len(sql(ANSWERED)) == 6
    assert sql(JUDGED.format("mine")) == sql(JUDGED.format("constant")) == sql(ANSWERED)


def test_the_setting_has_a_release_judged_and_nothing_is_bought_twice(arbiter, configure, cloudir):
    configure(f'{PRICES}[scoring]\nrank_by = "judge"\njudge = "arbiter"')
    run = *RUN, "--release", "core-1", "--sample", 2, "--format", "json"
    scores, sent = by_judge(cloudir(*run)), len(arbiter.requests)
    assert (scores["mine"], scores["constant"]) == (50, 0)
    assert by_judge(cloudir(*run)) == scores
    assert len(arbiter.requests) == sent


def test_no_answer_is_bought_that_the_budget_cannot_judge(arbiter, configure, cloudir, sql):
    configure("prices = { input = 100, output = 10 }\n[evaluation]\nbudget = 0.6")
    result = cloudir(*RUN, "--judge", "arbiter")
    assert (result.code, "with their verdicts" in " ".join(result.err.split())) == (0, True)
    answered = sql(ANSWERED)
    assert 1 < len(answered) < len(sql("FROM items"))  # the first round covers one item
    assert sql(JUDGED.format("mine")) == sql(JUDGED.format("constant")) == answered
    assert sql("SELECT sum(dollars) <= 0.6 FROM costs") == [(True,)]
    cloudir(*RUN, "--judge", "arbiter")
    assert len(sql(JUDGED.format("mine"))) == len(sql(ANSWERED)) > len(answered)


def test_the_answers_of_a_batch_are_judged(evaluated, configure, cloudir, sql):
    with BatchServer() as server, ChatServer(rule) as judge:
        configure(f"{server.entry('mine')}batch = true\n{PRICES}{judge.entry('arbiter')}{PRICES}")
        for _ in range(2):
            assert cloudir(*RUN, "--limit", 2, "--judge", "arbiter").code == 0
            server.end()
    assert len(sql(JUDGED.format("mine"))) == 4


def test_no_answer_is_bought_if_a_paid_judge_fails(arbiter, mine, configure, cloudir):
    configure(PRICES)
    arbiter.respond = lambda _: (401, {"error": {"message": "Bad key"}})
    assert cloudir(*RUN, "--judge", "arbiter").code == 1
    assert mine.requests == []


def test_a_dry_run_counts_the_verdicts(arbiter, configure, cloudir):
    configure(PRICES)
    run = *RUN, "--limit", 2, "--judge", "arbiter"
    estimate = json.loads(cloudir(*run, "--dry-run", "--format", "json").out)[-1]
    assert arbiter.requests == []
    cloudir(*run)
    assert (estimate["model"], estimate["requests"]) == ("arbiter", len(arbiter.requests))


@pytest.mark.parametrize(
    ("options", "cause"),
    [((), "No judge is named"), (("--judge", "constant"), "baseline"), (("--judge", "x"), "x")],
)
def test_a_run_without_a_usable_judge_is_refused(mine, configure, cloudir, options, cause):
    configure('[scoring]\nrank_by = "judge"')
    result = cloudir(*RUN, *options)
    assert (result.code, cause in result.err, mine.requests) == (2, True, [])
